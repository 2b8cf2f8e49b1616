#include "headrace/core/tensor.h"

#include <cstring>
#include <utility>

#include "headrace/core/buffer_pool.h"

namespace headrace {
namespace {

// The lowest address of a tensor's elements, and the one after its highest.
std::pair<uintptr_t, uintptr_t> Extent(const Tensor& tensor) {
  uintptr_t low = reinterpret_cast<uintptr_t>(tensor.data());
  uintptr_t high = low + tensor.element_size();
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const int64_t reach = (tensor.shape()[axis] - 1) * tensor.strides()[axis];
    (reach < 0 ? low : high) += reach;
  }
  return {low, high};
}

bool MayOverlap(const Tensor& a, const Tensor& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  const auto [a_low, a_high] = Extent(a);
  const auto [b_low, b_high] = Extent(b);
  return a_low < b_high && b_low < a_high;
}

}  // namespace

absl::StatusOr<Tensor> Tensor::Allocate(DType dtype, Dims shape) {
  ABSL_ASSIGN_OR_RETURN(const int64_t bytes,
                        CheckedByteSize(shape, SizeOf(dtype)));
  absl::StatusOr<Buffer> buffer = AllocateBuffer(bytes);
  if (!buffer.ok()) return WithContext(buffer.status(), Describe(dtype, shape));
  std::byte* data = buffer->get();
  return Tensor(dtype, true, Shape(shape.begin(), shape.end()),
                RowMajorStrides(shape, SizeOf(dtype)), data,
                *std::move(buffer));
}

absl::StatusOr<Tensor> Tensor::FromBytes(DType dtype, Dims shape,
                                         const void* values, size_t count) {
  ABSL_RETURN_IF_ERROR(CheckedByteSize(shape, SizeOf(dtype)).status());
  if (std::cmp_not_equal(count, ElementCount(shape))) {
    return InvalidArgument(count, " values do not fit shape ",
                           FormatShape(shape));
  }
  ABSL_ASSIGN_OR_RETURN(Tensor tensor, Allocate(dtype, shape));
  if (count != 0) std::memcpy(tensor.data_, values, tensor.byte_size());
  return tensor;
}

absl::StatusOr<Tensor> Tensor::Wrap(void* data, DType dtype, Dims shape,
                                    Dims strides,
                                    std::shared_ptr<const void> owner) {
  ABSL_ASSIGN_OR_RETURN(const int64_t bytes,
                        CheckedByteSize(shape, SizeOf(dtype)));
  if (!strides.empty() && strides.size() != shape.size()) {
    return InvalidArgument("strides ", FormatShape(strides),
                           " do not fit shape ", FormatShape(shape));
  }
  if (data == nullptr && bytes != 0) {
    return InvalidArgument("a null pointer cannot hold ",
                           Describe(dtype, shape));
  }
  return Tensor(dtype, true, Shape(shape.begin(), shape.end()),
                strides.empty() ? RowMajorStrides(shape, SizeOf(dtype))
                                : Strides(strides.begin(), strides.end()),
                static_cast<std::byte*>(data), std::move(owner));
}

absl::StatusOr<Tensor> Tensor::Wrap(const void* data, DType dtype, Dims shape,
                                    Dims strides,
                                    std::shared_ptr<const void> owner) {
  absl::StatusOr<Tensor> tensor =
      Wrap(const_cast<void*>(data), dtype, shape, strides, std::move(owner));
  if (tensor.ok()) tensor->writable_ = false;
  return tensor;
}

Tensor Tensor::View(Shape shape, Strides strides, int64_t byte_offset) const {
  ABSL_CHECK(shape.size() == strides.size());
  std::byte* first = ElementCount(shape) != 0 ? data_ + byte_offset : data_;
  return {dtype_, writable_, std::move(shape), std::move(strides),
          first,  owner_};
}

Tensor Tensor::Slice(int axis, int64_t start, int64_t count) const {
  ABSL_CHECK(axis >= 0 && axis < rank());
  ABSL_CHECK(start >= 0 && count >= 0 && count <= shape_[axis] - start);
  Shape shape = shape_;
  shape[axis] = count;
  return View(std::move(shape), strides_, start * strides_[axis]);
}

Tensor Tensor::Row(int64_t index) const {
  ABSL_CHECK(rank() > 0 && index >= 0 && index < shape_[0]);
  return View(Shape(shape_.begin() + 1, shape_.end()),
              Strides(strides_.begin() + 1, strides_.end()),
              index * strides_[0]);
}

void Tensor::CheckSpanOf(DType dtype, size_t alignment) const {
  ABSL_CHECK(dtype == dtype_) << Describe(*this) << " is not " << NameOf(dtype);
  ABSL_CHECK(is_contiguous() &&
             reinterpret_cast<uintptr_t>(data_) % alignment == 0);
}

std::string Describe(DType dtype, Dims shape) {
  return absl::StrCat(NameOf(dtype), " ", FormatShape(shape));
}

absl::Status CheckOutput(const Tensor& out, DType dtype, Dims shape,
                         const Tensor& input) {
  if (out.dtype() != dtype || Dims(out.shape()) != shape) {
    return InvalidArgument("out is ", Describe(out), ", but the result is ",
                           Describe(dtype, shape));
  }
  if (!out.is_writable()) return InvalidArgument("out is read-only");
  if (!out.is_contiguous()) return InvalidArgument("out is not contiguous");
  if (MayOverlap(out, input)) return InvalidArgument("out overlaps the input");
  return absl::OkStatus();
}

}  // namespace headrace
