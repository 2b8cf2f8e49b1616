// A row waits as its stored dtype, usually bytes, so that its floats are still
// written only once.

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "headrace/core/try_parallel_for.h"
#include "headrace/datasets/batch/field_builder.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/fused/fused_pass.h"

namespace headrace::internal {
namespace {

// Zeroes what lies below and to the right of the image in `out`.
void ZeroMargins(const StridedImage& image, const Window& window, int64_t size,
                 const PassOutput& out) {
  const int64_t pixel = size * (out.channels_last ? image.channels : 1);
  const int64_t planes = out.channels_last ? 1 : image.channels;
  for (int64_t y = 0; y < planes * window.height; ++y) {
    const int64_t used = y % window.height < image.height ? image.width : 0;
    std::memset(out.data + (y * window.width + used) * pixel, 0,
                (window.width - used) * pixel);
  }
}

class StagingBuilder final : public FieldBuilder {
 public:
  explicit StagingBuilder(const Task& task)
      : FieldBuilder(task),
        pads_(task.info.has_pixels() && task.options.collate == Collate::kPad),
        rows_(task.rows) {}

  absl::Status Add(int64_t row, Sample& sample,
                   absl::Span<const std::byte> /*upcoming*/) override {
    Plane& plane = sample.planes[task_.field];
    rows_[row].format = sample.annotations.FormatOf(plane);
    ABSL_ASSIGN_OR_RETURN(rows_[row].plane, plane.Stage());
    return absl::OkStatus();
  }

  absl::StatusOr<BatchField> Finish(const KeptRows& kept) override {
    if (pads_) FindPaddedSize(kept.rows);
    BatchField field = {task_.info};
    field.info.format = rows_[kept.rows[0]].format;
    if (pads_ && !task_.info.is_per_object()) {
      ABSL_RETURN_IF_ERROR(kept.RequireOneSpec(
          task_.info, [&](int64_t row) { return SpecOf(row); }));
      ABSL_ASSIGN_OR_RETURN(
          field.values,
          PlaceRows(kept.leaves_gaps ? task_.rows : std::ssize(kept.rows),
                    SpecOf(kept.rows[0])));
      if (kept.leaves_gaps) kept.Select(field.values);
    } else {
      ABSL_RETURN_IF_ERROR(AllocateList(kept, field));
    }
    // A loader's thread does all rows itself.
    ABSL_RETURN_IF_ERROR(TryParallelFor(
        std::ssize(kept.rows), 1, [&](int64_t begin, int64_t end) {
          std::optional<ValueKernel> kernel;
          for (int64_t i = begin; i < end; ++i) {
            StagedPlane& plane = rows_[kept.rows[i]].plane;
            if (!kernel || kernel->map() != plane.values)
              kernel.emplace(plane.values);
            Write(
                plane, *kernel,
                field.Row(kept.leaves_gaps ? kept.rows[i] : i).mutable_data());
            plane.pixels = {};
          }
          return absl::OkStatus();
        }));
    return field;
  }

 private:
  struct Row {
    StagedPlane plane;
    BoxFormat format = BoxFormat::kXyxy;
  };

  void FindPaddedSize(absl::Span<const int64_t> rows) {
    const std::optional<SampleSpec>& least = task_.options.row_spec;
    if (task_.is_primary && least && least->rank >= 2)
      std::ranges::copy(least->shape().last(2), padded_.begin());
    for (const int64_t row : rows) {
      for (int axis = 0; axis < 2; ++axis) {
        const int64_t side = rows_[row].plane.pixels.shape()[axis + 1],
                      step = task_.options.pad_to_multiple;
        padded_[axis] =
            std::max(padded_[axis], (side + step - 1) / step * step);
      }
    }
  }

  bool Pads(const StagedPlane& plane) const {
    return pads_ && (plane.spec.rank == 2 || plane.spec.rank == 3);
  }

  bool IsChannelsLast(const StagedPlane& plane) const {
    return task_.options.channels_last && task_.info.role == Role::kImage &&
           plane.spec.rank == 3;
  }

  // As the batch has the row.
  SampleSpec SpecOf(int64_t row) const {
    const StagedPlane& plane = rows_[row].plane;
    SampleSpec spec = plane.spec;
    if (Pads(plane)) std::ranges::copy(padded_, &spec.dims[spec.rank - 2]);
    if (IsChannelsLast(plane))
      std::rotate(spec.dims.begin(), &spec.dims[1], &spec.dims[3]);
    return spec;
  }

  absl::Status AllocateList(const KeptRows& kept, BatchField& field) const {
    const SampleSpec first = SpecOf(kept.rows[0]);
    bool flat = first.rank == 0 || (task_.info.has_pixels() &&
                                    task_.options.collate == Collate::kList);
    for (const int64_t row : kept.rows) {
      const SampleSpec spec = SpecOf(row);
      if (spec.dtype != first.dtype) {
        return InvalidArgument(kept.name_of(row), " is ", NameOf(spec.dtype),
                               " in the field ", Quoted(field.info.name),
                               ", but others in its batch are ",
                               NameOf(first.dtype));
      }
      flat = flat || spec.rank == 0 ||
             spec.shape().subspan(1) != first.shape().subspan(1);
      field.shapes.emplace_back(spec.shape().begin(), spec.shape().end());
    }
    field.offsets.push_back(0);
    for (const Shape& shape : field.shapes) {
      field.offsets.push_back(field.offsets.back() +
                              (flat ? ElementCount(shape) : shape[0]));
    }
    ABSL_ASSIGN_OR_RETURN(
        field.values, AllocateRows(first.dtype, field.offsets.back(),
                                   flat ? Dims() : first.shape().subspan(1)));
    return absl::OkStatus();
  }

  void Write(const StagedPlane& plane, const ValueKernel& kernel,
             std::byte* data) const {
    const Tensor& pixels = plane.pixels;
    const StridedImage image = {pixels.data(),       pixels.element_size(),
                                pixels.shape()[0],   pixels.shape()[1],
                                pixels.shape()[2],   pixels.strides()[0],
                                pixels.strides()[1], pixels.strides()[2]};
    Window window = {.height = image.height, .width = image.width};
    std::vector<std::byte> fill;
    if (Pads(plane)) {
      window = {.height = padded_[0], .width = padded_[1]};
      fill.resize(image.channels * image.element_size);
      for (size_t at = 0; at < fill.size(); at += image.element_size) {
        CastElements(DType::kFloat64,
                     reinterpret_cast<const std::byte*>(&task_.info.fill),
                     pixels.dtype(), &fill[at], 1);
      }
      window.fill = fill.data();
    }
    const PassOutput out = {data, IsChannelsLast(plane)};
    RunFusedPass(image, window, kernel, out);
    // An image's padding is zero after its values have been mapped.
    if (Pads(plane) && plane.values.computes)
      ZeroMargins(image, window, SizeOf(plane.spec.dtype), out);
  }

  const bool pads_;
  std::vector<Row> rows_;
  std::array<int64_t, 2> padded_ = {};  // Height and width.
};

}  // namespace

std::unique_ptr<FieldBuilder> MakeStagingBuilder(
    const FieldBuilder::Task& task) {
  return std::make_unique<StagingBuilder>(task);
}

}  // namespace headrace::internal
