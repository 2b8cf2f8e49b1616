// As in torchvision, each sample of a batch is mixed with the one before it,
// and the first with the last.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "headrace/core/buffer_pool.h"
#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/color/mix.h"

namespace headrace::steps {
namespace {

// Calls `mix(row, previous)` on each row, where `previous` is the row before
// it, still unmixed.
template <class Mix>
absl::Status MixRows(const Tensor& batch, const Mix& mix) {
  const int64_t rows = batch.shape()[0];
  if (rows == 0) return absl::OkStatus();
  const int64_t bytes = batch.byte_size() / rows;
  std::byte* const first = batch.mutable_data();
  ABSL_ASSIGN_OR_RETURN(const Buffer last, AllocateBuffer(bytes));
  std::copy_n(first + (rows - 1) * bytes, bytes, last.get());
  for (int64_t i = rows; i-- > 0;)
    mix(first + i * bytes, i > 0 ? first + (i - 1) * bytes : last.get());
  return absl::OkStatus();
}

absl::Status BlendRows(const Tensor& batch, double share) {
  return MixRows(batch, [&](std::byte* row, const std::byte* previous) {
    MixInto(batch.dtype(), row, previous, share,
            batch.size() / batch.shape()[0]);
  });
}

struct Mixing {
  double alpha = 1;
  std::optional<int64_t> num_classes;

  void Declare(ParamList& list) {
    list.Optional("alpha", alpha,
                  "A sample's own share is drawn from Beta(alpha, alpha).")
        .Between(1e-6, 1e6);
    list.Optional("num_classes", num_classes,
                  "The width of the mixed labels. None means the dataset's "
                  "number of classes.")
        .AtLeast(1);
  }

  // Rounded to float32, so that the mixed labels hold the share exactly.
  double DrawShare(RandomStream& random) const {
    return static_cast<float>(random.Beta(alpha, alpha));
  }

  // Floats of shape [N,classes].
  absl::StatusOr<Tensor> Targets(const MixedBatch& batch) const {
    const Tensor& labels = batch.labels;
    if (labels.rank() == 2 &&
        labels.shape()[1] == num_classes.value_or(labels.shape()[1])) {
      return IsFloat(labels.dtype()) ? labels : Cast(labels, {DType::kFloat32});
    }
    if (labels.rank() != 1 || labels.dtype() != DType::kInt64) {
      return InvalidArgument(
          "needs class labels, or a row of num_classes for each sample, not ",
          Describe(labels));
    }
    const int64_t classes = num_classes.value_or(batch.classes);
    if (classes == 0)
      return InvalidArgument(
          "needs num_classes, because the dataset does not name its classes");
    ABSL_ASSIGN_OR_RETURN(
        Tensor targets,
        Tensor::Allocate(DType::kFloat32, {labels.size(), classes}));
    const absl::Span<float> one_hot = targets.mutable_values<float>();
    std::ranges::fill(one_hot, 0.0f);
    for (int64_t row = 0; const int64_t label : labels.values<int64_t>()) {
      if (label < 0 || label >= classes)
        return InvalidArgument("label ", label,
                               " is outside num_classes=", classes);
      one_hot[row++ * classes + label] = 1;
    }
    return targets;
  }

  absl::Status MixLabels(MixedBatch& batch, double share) const {
    ABSL_ASSIGN_OR_RETURN(batch.labels, Targets(batch));
    return BlendRows(batch.labels, share);
  }
};

struct MixUp : Mixing {
  static constexpr AsciiText kName = "mixup";
  static constexpr AsciiText kSummary =
      "Blends each sample of a float batch with the one before it, and their "
      "labels too.";

  absl::Status Mix(MixedBatch& batch, RandomStream& random) const {
    if (!IsFloat(batch.data.dtype()))
      return InvalidArgument("needs a float batch, not ",
                             NameOf(batch.data.dtype()));
    const double share = DrawShare(random);
    ABSL_RETURN_IF_ERROR(MixLabels(batch, share));
    return BlendRows(batch.data, share);
  }
};

struct CutMix : Mixing {
  static constexpr AsciiText kName = "cutmix";
  static constexpr AsciiText kSummary =
      "Pastes into each image a rectangle of the one before it, and blends "
      "their labels by area.";

  absl::Status Mix(MixedBatch& batch, RandomStream& random) const {
    const Tensor& images = batch.data;
    if (images.rank() != 4 ||
        ElementCount(Dims(images.shape()).subspan(1)) == 0)
      return InvalidArgument("needs a batch of images, not ", Describe(images));
    const int row_axis = batch.channels_last ? 1 : 2;
    const int64_t height = images.shape()[row_axis],
                  width = images.shape()[row_axis + 1];

    const double reach = 0.5 * std::sqrt(1 - DrawShare(random));
    const auto draw_span = [&](int64_t size) {
      const auto centre = static_cast<int64_t>(random.Below(size)),
                 half = static_cast<int64_t>(reach * static_cast<double>(size));
      return std::pair(std::max<int64_t>(centre - half, 0),
                       std::min(centre + half, size));
    };
    const std::pair columns = draw_span(width), rows = draw_span(height);
    const int64_t across = columns.second - columns.first;
    ABSL_RETURN_IF_ERROR(MixLabels(
        batch, 1 - static_cast<double>(across * (rows.second - rows.first)) /
                       static_cast<double>(height * width)));

    const int64_t planes = batch.channels_last ? 1 : images.shape()[1];
    const int64_t pixel_bytes =
        images.element_size() * (batch.channels_last ? images.shape()[3] : 1);
    return MixRows(images, [&](std::byte* image, const std::byte* previous) {
      for (int64_t plane = 0; plane < planes; ++plane) {
        for (int64_t y = rows.first; y < rows.second; ++y) {
          const int64_t at =
              ((plane * height + y) * width + columns.first) * pixel_bytes;
          std::copy_n(previous + at, across * pixel_bytes, image + at);
        }
      }
    });
  }
};

}  // namespace

std::vector<StepType> MixSteps() {
  return {MakeStepType<MixUp>(), MakeStepType<CutMix>()};
}

}  // namespace headrace::steps
