#ifndef HEADRACE_CORE_TENSOR_H_
#define HEADRACE_CORE_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/log/absl_check.h"
#include "absl/types/span.h"
#include "headrace/core/dtype.h"
#include "headrace/core/shape.h"
#include "headrace/core/status.h"

namespace headrace {

// A dtype, a shape and byte strides over shared storage. Copying a Tensor
// shares its elements, and `const` protects the layout, not the elements.
// Strides may be zero or negative, and foreign memory may have any alignment.
class Tensor {
 public:
  // float32, of shape [0].
  Tensor() = default;

  // Row-major, uninitialised and 64-byte aligned.
  static absl::StatusOr<Tensor> Allocate(DType dtype, Dims shape);

  // A row-major copy of `values`, whose count must fit `shape`.
  template <class T>
  static absl::StatusOr<Tensor> FromValues(Dims shape,
                                           absl::Span<const T> values) {
    return FromBytes(kDTypeOf<T>, shape, values.data(), values.size());
  }

  // Foreign memory, without a copy; row-major if `strides` is empty. `data` is
  // the first element. It must outlive every view, which `owner` can ensure.
  // A tensor over const memory is read-only.
  static absl::StatusOr<Tensor> Wrap(
      void* data, DType dtype, Dims shape, Dims strides = {},
      std::shared_ptr<const void> owner = nullptr);
  static absl::StatusOr<Tensor> Wrap(
      const void* data, DType dtype, Dims shape, Dims strides = {},
      std::shared_ptr<const void> owner = nullptr);

  DType dtype() const { return dtype_; }
  int element_size() const { return SizeOf(dtype_); }
  int rank() const { return static_cast<int>(shape_.size()); }
  const Shape& shape() const { return shape_; }
  const Strides& strides() const { return strides_; }
  int64_t size() const { return ElementCount(shape_); }
  int64_t byte_size() const { return size() * element_size(); }
  bool is_contiguous() const {
    return IsRowMajor(shape_, strides_, element_size());
  }
  bool is_writable() const { return writable_; }
  const std::shared_ptr<const void>& owner() const { return owner_; }

  const std::byte* data() const { return data_; }
  std::byte* mutable_data() const {
    ABSL_CHECK(writable_);
    return data_;
  }

  // The elements of a contiguous, aligned tensor of T. Aborts for any other.
  template <class T>
  absl::Span<const T> values() const {
    CheckSpanOf(kDTypeOf<T>, alignof(T));
    return absl::MakeConstSpan(reinterpret_cast<const T*>(data_), size());
  }
  template <class T>
  absl::Span<T> mutable_values() const {
    CheckSpanOf(kDTypeOf<T>, alignof(T));
    return absl::MakeSpan(reinterpret_cast<T*>(mutable_data()), size());
  }

  // The same storage, from `byte_offset` after data(). The caller ensures that
  // every element of the view lies in the storage.
  Tensor View(Shape shape, Strides strides, int64_t byte_offset = 0) const;

  // A view of [start, start + count) along `axis`, which must lie in the
  // tensor.
  Tensor Slice(int axis, int64_t start, int64_t count) const;

  // A view of entry `index` of the first axis, which must exist, without that
  // axis.
  Tensor Row(int64_t index) const;

 private:
  Tensor(DType dtype, bool writable, Shape&& shape, Strides&& strides,
         std::byte* data, std::shared_ptr<const void> owner)
      : dtype_(dtype),
        writable_(writable),
        shape_(std::move(shape)),
        strides_(std::move(strides)),
        data_(data),
        owner_(std::move(owner)) {}

  static absl::StatusOr<Tensor> FromBytes(DType dtype, Dims shape,
                                          const void* values, size_t count);
  void CheckSpanOf(DType dtype, size_t alignment) const;

  DType dtype_ = DType::kFloat32;
  bool writable_ = true;
  Shape shape_ = {0};
  Strides strides_ = {4};
  std::byte* data_ = nullptr;
  std::shared_ptr<const void> owner_;
};

// "float32 [2,4,6]".
std::string Describe(DType dtype, Dims shape);
inline std::string Describe(const Tensor& tensor) {
  return Describe(tensor.dtype(), tensor.shape());
}

// The rule of every operator's `...Into` form: `out` is writable, contiguous,
// of this dtype and shape, and outside the memory that `input` spans.
absl::Status CheckOutput(const Tensor& out, DType dtype, Dims shape,
                         const Tensor& input);

}  // namespace headrace

#endif  // HEADRACE_CORE_TENSOR_H_
