#include "headrace/datasets/readers/arrow/column.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "headrace/kernels/cast/elements.h"
#include "nlohmann/json.hpp"

namespace headrace::arrow {
namespace {

constexpr size_t kDeepest = 16;

// Dates and times are the integers that they are stored as.
std::optional<DType> DTypeOf(std::string_view format) {
  using enum DType;
  constexpr std::string_view kLetters = "bcCsSiIlLefg";
  constexpr DType kOfLetter[] = {kBool,   kInt8,    kUInt8,   kInt16,
                                 kUInt16, kInt32,   kUInt32,  kInt64,
                                 kUInt64, kFloat16, kFloat32, kFloat64};
  if (format.size() == 1 && kLetters.find(format) != std::string_view::npos)
    return kOfLetter[kLetters.find(format)];
  if (format == "tdD" || format == "tts" || format == "ttm") return kInt32;
  if (format.starts_with('t') && !format.starts_with("ti")) return kInt64;
  return std::nullopt;
}

const std::byte* BufferOf(const ArrowArray& array, int64_t which) {
  return static_cast<const std::byte*>(array.buffers[which]);
}

template <class T>
int64_t At(const std::byte* buffer, int64_t i) {
  T value;
  std::memcpy(&value, buffer + i * sizeof value, sizeof value);
  return value;
}

int64_t OffsetAt(const ArrowArray& array, bool is_large, int64_t i) {
  return (is_large ? At<int64_t> : At<int32_t>)(BufferOf(array, 1),
                                                array.offset + i);
}

bool BitAt(const std::byte* bits, int64_t i) {
  return (static_cast<int>(bits[i / 8]) >> i % 8 & 1) != 0;
}

absl::Status Corrupt() {
  return DataLoss("its offsets lead outside the column");
}

absl::Status Check(const Entries& entries) {
  const auto& [array, first, count] = entries;
  if (first < 0 || count < 0 || first > array->length - count) return Corrupt();
  if (array->null_count == 0 || array->buffers[0] == nullptr)
    return absl::OkStatus();
  for (int64_t i = first; i < first + count; ++i) {
    if (!BitAt(BufferOf(*array, 0), array->offset + i))
      return DataLoss("it is null");
  }
  return absl::OkStatus();
}

}  // namespace

void Column::SetLeaf(const ArrowSchema& schema) {
  if (schema.dictionary != nullptr) index_dtype_ = DTypeOf(schema.format);
  format_ = (schema.dictionary != nullptr ? *schema.dictionary : schema).format;
  std::string_view rest = absl::StripPrefix(format_, "v");
  if (const std::optional<DType> dtype = DTypeOf(format_)) {
    kind_ = Kind::kNumber;
    dtype_ = *dtype;
  } else if (rest == "u" || rest == "U") {
    kind_ = Kind::kText;
  } else if (rest == "z" || rest == "Z" ||
             (absl::ConsumePrefix(&rest, "w:") &&
              absl::SimpleAtoi(rest, &fixed_width_) && fixed_width_ > 0)) {
    kind_ = Kind::kBinary;
  }
}

void Column::SetTensor(const ArrowSchema& schema, int64_t length) {
  if (MetadataOf(schema, "ARROW:extension:name") !=
          "arrow.fixed_shape_tensor" ||
      schema.children[0]->format[0] == '+')
    return;
  auto facts =
      nlohmann::json::parse(MetadataOf(schema, "ARROW:extension:metadata"),
                            nullptr, /*allow_exceptions=*/false);
  if (!facts.is_object()) return;
  const auto integers = [&facts](const char* key) {
    std::vector<int64_t> all;
    for (const nlohmann::json& item : facts[key])
      all.push_back(item.is_number_unsigned() ? item.get<int64_t>() : -1);
    return all;
  };
  const std::vector<int64_t> shape = integers("shape"),
                             permutation = integers("permutation");
  if (CheckedByteSize(shape, 1).value_or(-1) != length) return;
  tensor_shape_ = shape;
  permutation_.resize(shape.size());
  std::iota(permutation_.begin(), permutation_.end(), 0);
  if (std::ranges::is_permutation(permutation, permutation_))
    permutation_ = permutation;
}

void Column::Collect(const ArrowSchema& schema, Column above,
                     std::vector<Column>& all) {
  std::string_view format =
      above.levels_.size() < kDeepest ? schema.format : "";
  if (int64_t length = 0; format == "+l" || format == "+L" ||
                          (absl::ConsumePrefix(&format, "+w:") &&
                           absl::SimpleAtoi(format, &length))) {
    above.levels_.push_back({format == "+l"   ? Level::kList
                             : format == "+L" ? Level::kLargeList
                                              : Level::kFixedList,
                             length});
    above.SetTensor(schema, length);
    return Collect(*schema.children[0], std::move(above), all);
  }
  if (format != "+s") return all.emplace_back(std::move(above)).SetLeaf(schema);

  std::vector<Column> below;
  for (int64_t i = 0; i < schema.n_children; ++i) {
    Column member = above;
    member.levels_.push_back({Level::kStruct, i});
    member.members_.emplace_back(
        schema.children[i]->name != nullptr ? schema.children[i]->name : "");
    absl::StrAppend(&member.name_, above.members_.empty() ? "" : ".",
                    member.members_.back());
    Collect(*schema.children[i], std::move(member), below);
  }
  if (below.size() == 2 && !above.members_.empty()) {
    if (below[0].members_.back() == "path") std::swap(below[0], below[1]);
    if (below[0].name_ == above.name_ + ".bytes" &&
        below[1].name_ == above.name_ + ".path") {
      // Either is of the null type, if a writer has never met one.
      if (below[0].format_ == "n") below[0].kind_ = Kind::kBinary;
      if (below[1].kind_ == Kind::kText) below[0].path_.push_back(below[1]);
      below[0].name_ = above.name_;
      below.pop_back();
    }
  }
  all.insert(all.end(), below.begin(), below.end());
}

std::vector<Column> Column::AllOf(const ArrowSchema& schema) {
  std::vector<Column> all;
  Collect(schema, {}, all);
  return all;
}

int Column::rank() const {
  const int64_t lists = std::ranges::count_if(
      levels_, [](const Level& level) { return level.kind != Level::kStruct; });
  return static_cast<int>(
      tensor_shape_.empty() ? lists : lists - 1 + std::ssize(tensor_shape_));
}

Shape Column::Permuted(const Shape& stored) const {
  Shape permuted = stored;
  const size_t first = stored.size() - permutation_.size();
  for (size_t axis = 0; axis < permutation_.size(); ++axis)
    permuted[first + axis] = stored[first + permutation_[axis]];
  return permuted;
}

bool Column::HasNulls(const ArrowArray& batch) const {
  const ArrowArray* array = &batch;
  for (const Level& level : levels_)
    array = array->children[level.kind == Level::kStruct ? level.number : 0];
  return array->null_count != 0;
}

absl::StatusOr<Column::Values> Column::Find(Entries row) const {
  if (format_ == "n") return DataLoss("it is null");
  Values values = {row};
  for (const Level& level : levels_) {
    ABSL_RETURN_IF_ERROR(Check(values.entries));
    const auto [array, first, count] = values.entries;
    if (level.kind == Level::kStruct) {
      values.entries = {array->children[level.number], array->offset + first,
                        count};
      continue;
    }
    int64_t start = (array->offset + first) * level.number,
            length = level.number;
    if (level.kind != Level::kFixedList && count > 0) {
      const bool is_large = level.kind == Level::kLargeList;
      start = OffsetAt(*array, is_large, first);
      for (int64_t i = 0, begin = start; i < count; ++i, begin += length) {
        const int64_t end = OffsetAt(*array, is_large, first + i + 1);
        if (begin < 0 || end < begin) return Corrupt();
        if (i > 0 && end - begin != length)
          return DataLoss("its inner lists differ in length");
        length = end - begin;
      }
    }
    values.entries = {array->children[0], start, count * length};
    values.shape.push_back(length);
  }
  ABSL_RETURN_IF_ERROR(Check(values.entries));
  if (!tensor_shape_.empty()) {
    values.shape.pop_back();
    values.shape.insert(values.shape.end(), tensor_shape_.begin(),
                        tensor_shape_.end());
  }
  return values;
}

absl::StatusOr<Entries> Column::Resolve(const Entries& entries,
                                        int64_t i) const {
  const ArrowArray& array = *entries.array;
  if (!index_dtype_) return Entries{&array, entries.first + i, 1};
  Entries found = {array.dictionary, 0, 1};
  CastElements(*index_dtype_,
               BufferOf(array, 1) +
                   (array.offset + entries.first + i) * SizeOf(*index_dtype_),
               DType::kInt64, reinterpret_cast<std::byte*>(&found.first), 1);
  ABSL_RETURN_IF_ERROR(Check(found));
  return found;
}

absl::StatusOr<Tensor> Column::Numbers(const Values& values) const {
  const int size = SizeOf(dtype_);
  const auto address = [size](const Entries& entries) {
    return BufferOf(*entries.array, 1) +
           (entries.array->offset + entries.first) * size;
  };
  if (!index_dtype_ && dtype_ != DType::kBool && values.entries.count > 0)
    return Tensor::Wrap(address(values.entries), dtype_, values.shape);
  ABSL_ASSIGN_OR_RETURN(Tensor copy, Tensor::Allocate(dtype_, values.shape));
  for (int64_t i = 0; i < copy.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(const Entries one, Resolve(values.entries, i));
    if (dtype_ == DType::kBool) {
      copy.mutable_values<bool>()[i] =
          BitAt(BufferOf(*one.array, 1), one.array->offset + one.first);
    } else {
      std::copy_n(address(one), size, copy.mutable_data() + i * size);
    }
  }
  return copy;
}

absl::StatusOr<std::string_view> Column::Bytes(const Values& values,
                                               int64_t i) const {
  ABSL_ASSIGN_OR_RETURN(const Entries one, Resolve(values.entries, i));
  const ArrowArray& array = *one.array;
  const auto within = [](const std::byte* buffer, int64_t size, int64_t begin,
                         int64_t end) -> absl::StatusOr<std::string_view> {
    if (begin < 0 || end < begin || end > size) return Corrupt();
    return std::string_view(reinterpret_cast<const char*>(buffer) + begin,
                            end - begin);
  };
  const int64_t at = array.offset + one.first;
  if (fixed_width_ > 0)
    return within(BufferOf(array, 1), INT64_MAX, at * fixed_width_,
                  (at + 1) * fixed_width_);
  if (format_[0] != 'v') {
    const auto offset = [&](int64_t entry) {
      return OffsetAt(array, format_ == "U" || format_ == "Z", entry);
    };
    return within(BufferOf(array, 2), offset(array.length), offset(one.first),
                  offset(one.first + 1));
  }
  // A view is a length and then up to 12 bytes; or a length, 4 bytes, a buffer
  // and an offset. The last buffer has the sizes of those before it.
  const std::byte* const view = BufferOf(array, 1) + 16 * at;
  const int64_t length = At<int32_t>(view, 0), buffer = At<int32_t>(view, 2),
                offset = At<int32_t>(view, 3);
  if (length <= 12) return within(view, 16, 4, 4 + length);
  if (buffer < 0 || buffer >= array.n_buffers - 3) return Corrupt();
  return within(BufferOf(array, 2 + buffer),
                At<int64_t>(BufferOf(array, array.n_buffers - 1), buffer),
                offset, offset + length);
}

}  // namespace headrace::arrow
