#ifndef HEADRACE_DATASETS_READERS_ARROW_COLUMN_H_
#define HEADRACE_DATASETS_READERS_ARROW_COLUMN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/tensor.h"
#include "headrace/datasets/readers/arrow/table.h"

namespace headrace::arrow {

// A way from a table's row, through structs and lists, down to plain values.
// Offsets are checked as they are used, and a null on the way is an error.
class Column {
 public:
  enum class Kind { kNumber, kText, kBinary, kUnsupported };

  // One row's values, in row-major order.
  struct Values {
    Entries entries;
    Shape shape;  // An axis for each list, and those of a tensor as stored.
  };

  // One for each plain value of the schema. That of a struct of bytes and path
  // is the bytes, and has path().
  static std::vector<Column> AllOf(const ArrowSchema& schema);

  // The name has a dot before each member.
  const std::string& name() const { return name_; }
  const std::vector<std::string>& members() const { return members_; }
  Kind kind() const { return kind_; }
  const std::string& format() const { return format_; }
  DType dtype() const { return dtype_; }  // Of numbers.
  int rank() const;
  const Column* path() const { return path_.empty() ? nullptr : path_.data(); }

  absl::StatusOr<Values> Find(Entries row) const;

  // Whether any of the batch's values is null.
  bool HasNulls(const ArrowArray& batch) const;

  // A view, unless they are bits or come from a dictionary.
  absl::StatusOr<Tensor> Numbers(const Values& values) const;

  // `stored` has an entry for each axis of Values::shape. The result has them
  // in the order that a tensor's permutation gives.
  Shape Permuted(const Shape& stored) const;

  // Of text or binary.
  absl::StatusOr<std::string_view> Bytes(const Values& values, int64_t i) const;

 private:
  struct Level {
    enum { kStruct, kList, kLargeList, kFixedList } kind;
    int64_t number = 0;  // Which member, or the fixed length.
  };

  static void Collect(const ArrowSchema& schema, Column above,
                      std::vector<Column>& all);
  void SetLeaf(const ArrowSchema& schema);
  void SetTensor(const ArrowSchema& schema, int64_t length);

  // Value `i`, which may be in a dictionary.
  absl::StatusOr<Entries> Resolve(const Entries& entries, int64_t i) const;

  std::string name_, format_;
  std::vector<std::string> members_;
  std::vector<Level> levels_;
  Kind kind_ = Kind::kUnsupported;
  DType dtype_ = DType::kUInt8;
  int64_t fixed_width_ = 0;  // Of binary values, if they have one.
  std::optional<DType> index_dtype_;
  // These are empty unless the last list is a fixed_shape_tensor.
  std::vector<int64_t> tensor_shape_, permutation_;
  std::vector<Column> path_;
};

}  // namespace headrace::arrow

#endif  // HEADRACE_DATASETS_READERS_ARROW_COLUMN_H_
