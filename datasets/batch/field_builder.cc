#include "headrace/datasets/batch/field_builder.h"

#include <algorithm>

namespace headrace::internal {

namespace {

Shape ShapeOfRows(int64_t rows, Dims row_shape) {
  Shape shape(row_shape.size() + 1, rows);
  std::ranges::copy(row_shape, shape.begin() + 1);
  return shape;
}

}  // namespace

absl::StatusOr<Tensor> AllocateRows(DType dtype, int64_t rows, Dims row_shape) {
  return Tensor::Allocate(dtype, ShapeOfRows(rows, row_shape));
}

absl::StatusOr<Tensor> FieldBuilder::PlaceRows(int64_t rows,
                                               const SampleSpec& spec) const {
  const Tensor& memory = task_.options.memory;
  const bool fits =
      task_.is_primary && memory.size() != 0 &&
      spec.byte_size() <= memory.byte_size() / rows &&
      reinterpret_cast<uintptr_t>(memory.data()) % SizeOf(spec.dtype) == 0;
  return fits
             ? Tensor::Wrap(memory.mutable_data(), spec.dtype,
                            ShapeOfRows(rows, spec.shape()), {}, memory.owner())
             : AllocateRows(spec.dtype, rows, spec.shape());
}

Tensor KeptRows::Select(const Tensor& all) const {
  if (std::ssize(rows) == all.shape()[0]) return all;
  const int64_t bytes = all.byte_size() / all.shape()[0];
  if (leaves_gaps) {
    for (int64_t row = 0; row < all.shape()[0]; ++row) {
      if (!std::ranges::binary_search(rows, row))
        std::fill_n(all.mutable_data() + row * bytes, bytes, std::byte{0});
    }
    return all;
  }
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    if (rows[row] != row)
      std::copy_n(all.data() + rows[row] * bytes, bytes,
                  all.mutable_data() + row * bytes);
  }
  return all.Slice(0, 0, std::ssize(rows));
}

absl::Status KeptRows::RequireOneSpec(
    const FieldInfo& field,
    absl::FunctionRef<SampleSpec(int64_t)> spec_of) const {
  const auto describe = [&](int64_t row) {
    const SampleSpec spec = spec_of(row);
    return absl::StrCat(name_of(row), " is ",
                        Describe(spec.dtype, spec.shape()));
  };
  const SampleSpec first = spec_of(rows[0]);
  for (const int64_t row : rows) {
    if (spec_of(row) == first) continue;
    return InvalidArgument(
        "samples in one batch differ in shape",
        field.name == "data" ? "" : " in the field " + Quoted(field.name), ": ",
        describe(rows[0]), ", but ", describe(row),
        field.has_pixels()
            ? ". Add a resize or a crop to the transform, such as "
              "resize(size=[224,224]), or set collate to 'pad' or 'list'"
            : ". Set collate='list'");
  }
  return absl::OkStatus();
}

}  // namespace headrace::internal
