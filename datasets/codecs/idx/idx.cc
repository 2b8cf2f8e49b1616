#include "headrace/datasets/codecs/idx/idx.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <string>
#include <string_view>

#include "headrace/datasets/storage/sniff.h"

namespace headrace {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Header {
  DType dtype;
  Shape shape;
  int64_t size = 0;
  int64_t data_size = 0;
};

DType DTypeOf(char code) {
  switch (code) {
    case 9:
      return DType::kInt8;
    case 11:
      return DType::kInt16;
    case 12:
      return DType::kInt32;
    case 13:
      return DType::kFloat32;
    case 14:
      return DType::kFloat64;
    default:
      return DType::kUInt8;
  }
}

absl::StatusOr<Header> ParseHeader(std::string_view name,
                                   std::string_view head) {
  if (Sniff(head).content != Content::kIdx)
    return WrongContent(name, "an IDX file", head);
  Header header{.dtype = DTypeOf(head[2]), .size = 4 + 4 * head[3]};
  if (std::ssize(head) < header.size)
    return DataLoss(name, ": cut off within its IDX header");
  for (int64_t at = 4; at < header.size; at += 4)
    header.shape.push_back(BigEndian(head.substr(at, 4)));
  const absl::StatusOr<int64_t> bytes =
      CheckedByteSize(header.shape, SizeOf(header.dtype));
  if (!bytes.ok() ||
      *bytes > std::numeric_limits<int64_t>::max() - header.size) {
    return DataLoss(name, ": its header claims ",
                    Describe(header.dtype, header.shape),
                    ", which no file can hold");
  }
  header.data_size = *bytes;
  return header;
}

}  // namespace

absl::StatusOr<Tensor> ReadIdx(const StoredFile& file) {
  ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head());
  ABSL_ASSIGN_OR_RETURN(const Header header, ParseHeader(file.name(), head));
  ABSL_ASSIGN_OR_RETURN(const InputFile content,
                        file.Open(header.size + header.data_size));
  if (const int64_t held = content.size() - header.size;
      held != header.data_size) {
    return DataLoss(file.name(), held < header.data_size ? ": cut off" : "",
                    ": its header claims ",
                    Describe(header.dtype, header.shape), ", which is ",
                    header.data_size, " bytes, but it holds ", held);
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor bytes, content.ReadAll());
  const int width = SizeOf(header.dtype);
  if (width == 1 && bytes.is_writable()) {
    return Tensor::Wrap(bytes.mutable_data() + header.size, header.dtype,
                        header.shape, {}, bytes.owner());
  }
  ABSL_ASSIGN_OR_RETURN(Tensor array,
                        Tensor::Allocate(header.dtype, header.shape));
  const std::byte* from = bytes.data() + header.size;
  std::byte* to = array.mutable_data();
  for (int64_t at = 0; at < header.data_size; at += width)
    std::reverse_copy(from + at, from + at + width, to + at);
  return array;
}

}  // namespace headrace
