#include "headrace/datasets/batch/field_builder.h"

#include <algorithm>
#include <cstring>

namespace headrace::internal {

absl::StatusOr<Tensor> AllocateRows(DType dtype, int64_t rows, Dims row_shape) {
  Shape shape(row_shape.size() + 1, rows);
  std::ranges::copy(row_shape, shape.begin() + 1);
  return Tensor::Allocate(dtype, shape);
}

Tensor KeepRows(const Tensor& tensor, absl::Span<const int64_t> rows) {
  if (std::ssize(rows) == tensor.shape()[0]) return tensor;
  const int64_t bytes = tensor.byte_size() / tensor.shape()[0];
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    if (rows[row] != row)
      std::memcpy(tensor.mutable_data() + row * bytes,
                  tensor.data() + rows[row] * bytes, bytes);
  }
  return tensor.Slice(0, 0, std::ssize(rows));
}

absl::Status RequireOneSpec(const FieldInfo& field, const KeptRows& kept,
                            absl::FunctionRef<SampleSpec(int64_t)> spec_of) {
  const auto describe = [&](int64_t row) {
    const SampleSpec spec = spec_of(row);
    return absl::StrCat(kept.name_of(row), " is ",
                        Describe(spec.dtype, spec.shape()));
  };
  const SampleSpec first = spec_of(kept.rows[0]);
  for (const int64_t row : kept.rows) {
    if (spec_of(row) == first) continue;
    return InvalidArgument(
        "samples in one batch differ in shape",
        field.name == "data" ? "" : " in the field " + Quoted(field.name), ": ",
        describe(kept.rows[0]), ", but ", describe(row),
        field.has_pixels()
            ? ". Add a resize or a crop to the transform, such as "
              "resize(size=[224,224]), or set collate to 'pad' or 'list'"
            : ". Set collate='list'");
  }
  return absl::OkStatus();
}

}  // namespace headrace::internal
