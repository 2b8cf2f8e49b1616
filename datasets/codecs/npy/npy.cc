#include "headrace/datasets/codecs/npy/npy.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "headrace/core/param_traits.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/codecs/npy/conventions.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int64_t kVersionEnd = kMagic.size() + 2;

struct Layout {
  DType dtype = DType::kFloat32;
  bool big_endian = false, fortran_order = false;
  Shape shape;
};

std::string_view UnsupportedKind(char letter) {
  switch (letter) {
    case 'O':
      return "an object array (a pickle)";
    case 'U':
    case 'S':
    case 'a':
      return "a text array";
    case 'M':
    case 'm':
      return "a date or time array";
    case 'V':
      return "a raw (void) array";
    default:
      return "an array of an unsupported dtype";
  }
}

absl::Status ParseDescriptor(const Value& value, Layout& layout) {
  if (value.get<Value::List>() != nullptr)
    return DataLoss("a structured array cannot be read: ",
                    DescribeValue(value));
  ABSL_ASSIGN_OR_RETURN(const std::string text,
                        ParamTraits<std::string>::FromValue(value));
  const std::string code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
  layout.big_endian = text.starts_with('>');
  // Only '<V2' is bfloat16. NumPy writes two untyped bytes as '|V2'.
  const std::optional<DType> dtype =
      text == "<V2" ? DType::kBFloat16 : FromNumPyCode(code);
  if (!dtype)
    return DataLoss(UnsupportedKind(code[0]),
                    " cannot be read: ", Quoted(text));
  layout.dtype = *dtype;
  return absl::OkStatus();
}

absl::StatusOr<Layout> ParseLayout(std::string text) {
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == 'L' && absl::ascii_isdigit(text[i - 1]))
      text[i] = ' ';  // Python 2 wrote (2L, 3L).
  }
  const absl::StatusOr<Value> header = ParseValue(text);
  if (!header.ok())
    return WithContext(header.status(), "the header is corrupt");
  const auto* entries = header->get<Value::Dict>();
  const auto find = [&](std::string_view key) -> const Value* {
    if (entries == nullptr || entries->size() != 3) return nullptr;
    for (const auto& [name, value] : *entries) {
      if (name.get<std::string>() != nullptr && *name.get<std::string>() == key)
        return &value;
    }
    return nullptr;
  };
  const Value *descriptor = find("descr"), *order = find("fortran_order"),
              *shape = find("shape");
  if (descriptor == nullptr || order == nullptr || shape == nullptr ||
      order->get<bool>() == nullptr || shape->get<Value::List>() == nullptr) {
    return DataLoss(
        "the header must hold just descr, fortran_order (a bool) and shape (a "
        "tuple), but is ",
        DescribeValue(*header));
  }
  Layout layout = {.fortran_order = *order->get<bool>()};
  ABSL_RETURN_IF_ERROR(ParseDescriptor(*descriptor, layout));
  const auto sizes = ParamTraits<std::vector<int64_t>>::FromValue(*shape);
  if (!sizes.ok()) return WithContext(sizes.status(), "shape");
  layout.shape.assign(sizes->begin(), sizes->end());
  ABSL_RETURN_IF_ERROR(
      CheckedByteSize(layout.shape, SizeOf(layout.dtype)).status());
  return layout;
}

// Also gives the offset of the elements.
absl::StatusOr<Layout> ReadLayout(const InputFile& file, int64_t& offset) {
  const auto bad = [&](const auto&... cause) {
    return DataLoss(file.name(), ": ", cause...);
  };
  ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head(kSniffBytes));
  if (!head.starts_with(kMagic))
    return WrongContent(file.name(), "a .npy file", head);
  if (std::ssize(head) < kVersionEnd + 4) return bad("cut off in its header");
  const int major = static_cast<uint8_t>(head[kVersionEnd - 2]),
            minor = static_cast<uint8_t>(head[kVersionEnd - 1]);
  if (major < 1 || major > 3 || minor != 0)
    return bad(".npy version ", major, ".", minor, " is not 1.0, 2.0 or 3.0");

  const int64_t length_bytes = major == 1 ? 2 : 4,
                start = kVersionEnd + length_bytes;
  const uint64_t length = LittleEndian(head.substr(kVersionEnd, length_bytes));
  if (length > kMaxParsedLength)
    return bad("a header of ", length, " bytes is above the limit of ",
               kMaxParsedLength);
  offset = start + length;
  if (offset > file.size()) return bad("cut off in its header");
  std::string text(length, ' ');
  ABSL_RETURN_IF_ERROR(file.ReadInto(start, length, text.data()));
  absl::StatusOr<Layout> layout = ParseLayout(std::move(text));
  if (!layout.ok()) return bad(layout.status().message());
  return layout;
}

template <class Word>
void SwapWords(std::byte* data, int64_t bytes) {
  for (int64_t at = 0; at < bytes; at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, data + at, sizeof(Word));
    word =
        static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof(Word)));
    std::memcpy(data + at, &word, sizeof(Word));
  }
}

void ToNativeValues(const Layout& layout, std::byte* data, int64_t bytes) {
  const int word = SizeOf(layout.dtype) / (IsComplex(layout.dtype) ? 2 : 1);
  if (layout.big_endian && word == 2) SwapWords<uint16_t>(data, bytes);
  if (layout.big_endian && word == 4) SwapWords<uint32_t>(data, bytes);
  if (layout.big_endian && word == 8) SwapWords<uint64_t>(data, bytes);
  if (layout.dtype == DType::kBool) {
    // In C++, a bool whose byte is not 0 or 1 is undefined behaviour.
    std::transform(data, data + bytes, data,
                   [](std::byte b) { return std::min(b, std::byte{1}); });
  }
}

}  // namespace

absl::StatusOr<Tensor> ReadNpy(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const InputFile file, InputFile::Open(path));
  return ReadNpy(file);
}

absl::StatusOr<Tensor> ReadNpy(const InputFile& file) {
  int64_t offset = 0;
  ABSL_ASSIGN_OR_RETURN(const Layout layout, ReadLayout(file, offset));
  const int64_t bytes = ElementCount(layout.shape) * SizeOf(layout.dtype),
                held = file.size() - offset;
  if (held != bytes) {
    return DataLoss(file.name(), ": ",
                    held < bytes ? "cut off: " : "too long: ",
                    Describe(layout.dtype, layout.shape), " takes ", bytes,
                    " bytes, but ", held, " follow the header");
  }
  absl::StatusOr<Tensor> tensor = Tensor::Allocate(layout.dtype, layout.shape);
  if (!tensor.ok()) return WithContext(tensor.status(), file.name());
  ABSL_RETURN_IF_ERROR(file.ReadInto(offset, bytes, tensor->mutable_data()));
  ToNativeValues(layout, tensor->mutable_data(), bytes);
  if (!layout.fortran_order) return tensor;

  tensor = Contiguous(tensor->View(
      layout.shape, ColumnMajorStrides(layout.shape, layout.dtype)));
  if (!tensor.ok()) return WithContext(tensor.status(), file.name());
  return tensor;
}

absl::Status WriteNpy(const std::string& path, const Tensor& tensor) {
  ABSL_ASSIGN_OR_RETURN(const std::string header,
                        NpyHeader(tensor.dtype(), tensor.shape()));
  const absl::StatusOr<Tensor> elements = Contiguous(tensor);
  if (!elements.ok()) return WithContext(elements.status(), Printable(path));
  ABSL_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path));
  ABSL_RETURN_IF_ERROR(file.Write(header));
  ABSL_RETURN_IF_ERROR(file.Write(AsText(*elements)));
  return file.Commit();
}

absl::StatusOr<std::string> NpyHeader(DType dtype, Dims shape) {
  constexpr size_t kAlignment = 64, kCountDigits = 21;
  ABSL_RETURN_IF_ERROR(CheckedByteSize(shape, SizeOf(dtype)).status());
  std::string text = absl::StrCat(
      "{'descr': '", SizeOf(dtype) == 1 ? "|" : "<", NumPyCode(dtype),
      "', 'fortran_order': False, 'shape': (", absl::StrJoin(shape, ", "),
      shape.size() == 1 ? "," : "", "), }");
  if (!shape.empty())
    text.append(kCountDigits - absl::StrCat(shape[0]).size(), ' ');
  text.append(kAlignment - (kVersionEnd + 2 + text.size() + 1) % kAlignment,
              ' ');
  text += '\n';
  // Even kMaxRank axes fit the 16-bit length of version 1.0.
  const char fields[] = {1, 0, static_cast<char>(text.size()),
                         static_cast<char>(text.size() >> 8)};
  return absl::StrCat(kMagic, std::string_view(fields, sizeof(fields)), text);
}

}  // namespace headrace
