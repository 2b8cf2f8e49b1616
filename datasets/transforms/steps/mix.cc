#include <algorithm>
#include <array>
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

// Which sample each is mixed with: as in torchvision the one before it, and the
// first with the last; or as in timm the one as far from the other end.
enum class Partner { kPrevious, kReversed };

constexpr auto EnumNames(Partner) {
  return std::to_array<EnumName<Partner>>(
      {{Partner::kPrevious, "previous"}, {Partner::kReversed, "reversed"}});
}

// Calls `mix(row, other)` on each row, where `other` is its partner, still
// unmixed. The middle row of a reversed batch meets itself, and so stays.
template <class Mix>
absl::Status MixRows(const Tensor& batch, std::optional<Partner> partner,
                     const Mix& mix) {
  const int64_t rows = batch.shape()[0];
  if (rows == 0) return absl::OkStatus();
  const int64_t bytes = batch.byte_size() / rows;
  const auto row = [&](int64_t i) { return batch.mutable_data() + i * bytes; };
  ABSL_ASSIGN_OR_RETURN(const Buffer saved, AllocateBuffer(bytes));
  if (partner == Partner::kReversed) {
    for (int64_t i = 0, other = rows - 1; i < other; ++i, --other) {
      std::copy_n(row(i), bytes, saved.get());
      mix(row(i), row(other));
      mix(row(other), saved.get());
    }
    return absl::OkStatus();
  }
  std::copy_n(row(rows - 1), bytes, saved.get());
  for (int64_t i = rows; i-- > 0;)
    mix(row(i), i > 0 ? row(i - 1) : saved.get());
  return absl::OkStatus();
}

struct Mixing {
  double alpha = 1;
  std::optional<int64_t> num_classes;
  std::optional<double> p, label_smoothing;
  std::optional<Partner> partner;
  std::optional<bool> multi_label;

  void Declare(ParamList& list) {
    list.Optional("alpha", alpha,
                  "A sample's own share is drawn from Beta(alpha, alpha).")
        .Between(1e-6, 1e6);
    list.Optional("num_classes", num_classes,
                  "The width of the mixed labels. None means the dataset's "
                  "number of classes.")
        .AtLeast(1);
    list.Optional("p", p,
                  "The chance that a batch is mixed. Its labels become rows "
                  "either way. None means 1.")
        .Between(0, 1)
        .OmittedIfNone();
    list.Optional("label_smoothing", label_smoothing,
                  "The share of each label that is spread over all classes. "
                  "None means 0.")
        .Between(0, 1)
        .OmittedIfNone();
    list.Optional("partner", partner,
                  "The sample before, as in torchvision, or that of the "
                  "reversed batch, as in timm. "
                  "None means the first.")
        .OmittedIfNone();
    list.Optional("multi_label", multi_label,
                  "Each label is a row of separate yes-or-no answers, which "
                  "label_smoothing moves towards 0.5. None means False.")
        .OmittedIfNone();
  }

  // From a stream of its own, so that `p` changes no other draw.
  bool Skips(const RandomStream& random) const {
    return p && !random.Fork({0}).Chance(*p);
  }

  absl::Status BlendRows(const Tensor& batch, double share) const {
    return MixRows(batch, partner, [&](std::byte* row, const std::byte* other) {
      MixInto(batch.dtype(), row, other, share,
              batch.size() / batch.shape()[0]);
    });
  }

  // Rounded to float32, so that the mixed labels hold the share exactly.
  double DrawShare(RandomStream& random) const {
    return static_cast<float>(random.Beta(alpha, alpha));
  }

  absl::StatusOr<Tensor> SmoothAnswers(const Tensor& labels) const {
    ABSL_ASSIGN_OR_RETURN(Tensor targets, Cast(labels, {DType::kFloat32}));
    const double spread = label_smoothing.value_or(0);
    for (float& target : targets.mutable_values<float>())
      target = target * static_cast<float>(1 - spread) +
               static_cast<float>(spread / 2);
    return targets;
  }

  // Floats of shape [N,classes].
  absl::StatusOr<Tensor> Targets(const MixedBatch& batch) const {
    const Tensor& labels = batch.labels;
    if (labels.rank() == 2 &&
        labels.shape()[1] == num_classes.value_or(labels.shape()[1])) {
      if (multi_label == true) return SmoothAnswers(labels);
      if (label_smoothing > 0)
        return InvalidArgument(
            "label_smoothing needs class labels, or multi_label=True");
      return IsFloat(labels.dtype()) ? labels : Cast(labels, {DType::kFloat32});
    }
    if (multi_label == true)
      return InvalidArgument(
          "multi_label needs a row of num_classes for each sample, not ",
          Describe(labels));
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
    const double spread = label_smoothing.value_or(0),
                 off = spread / static_cast<double>(classes);
    std::ranges::fill(one_hot, static_cast<float>(off));
    for (int64_t row = 0; const int64_t label : labels.values<int64_t>()) {
      if (label < 0 || label >= classes)
        return InvalidArgument("label ", label,
                               " is outside num_classes=", classes);
      one_hot[row++ * classes + label] = static_cast<float>(1 - spread + off);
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
      "Blends each sample of a float batch with another, and their labels too.";

  absl::Status Mix(MixedBatch& batch, RandomStream& random) const {
    if (!IsFloat(batch.data.dtype()))
      return InvalidArgument("needs a float batch, not ",
                             NameOf(batch.data.dtype()));
    if (Skips(random)) return MixLabels(batch, 1);
    const double share = DrawShare(random);
    ABSL_RETURN_IF_ERROR(MixLabels(batch, share));
    return BlendRows(batch.data, share);
  }
};

struct CutMix : Mixing {
  static constexpr AsciiText kName = "cutmix";
  static constexpr AsciiText kSummary =
      "Pastes into each image a rectangle of another, and blends their labels "
      "by area.";

  std::optional<bool> odd_sides;

  void Declare(ParamList& list) {
    Mixing::Declare(list);
    list.Optional("odd_sides", odd_sides,
                  "Keep a side of the rectangle that is odd, as timm does. "
                  "None means that it loses a pixel, as in torchvision.")
        .OmittedIfNone();
  }

  absl::Status Mix(MixedBatch& batch, RandomStream& random) const {
    const Tensor& images = batch.data;
    if (images.rank() != 4 ||
        ElementCount(Dims(images.shape()).subspan(1)) == 0)
      return InvalidArgument("needs a batch of images, not ", Describe(images));
    if (Skips(random)) return MixLabels(batch, 1);
    const int row_axis = batch.channels_last ? 1 : 2;
    const int64_t height = images.shape()[row_axis],
                  width = images.shape()[row_axis + 1];

    const double ratio = std::sqrt(1 - DrawShare(random));
    const auto draw_span = [&](int64_t size) {
      const auto centre = static_cast<int64_t>(random.Below(size)),
                 side = static_cast<int64_t>(ratio * static_cast<double>(size));
      const int64_t after = (odd_sides == true ? side + 1 : side) / 2;
      return std::pair(std::max<int64_t>(centre - side / 2, 0),
                       std::min(centre + after, size));
    };
    const std::pair columns = draw_span(width), rows = draw_span(height);
    const int64_t across = columns.second - columns.first;
    ABSL_RETURN_IF_ERROR(MixLabels(
        batch, 1 - static_cast<double>(across * (rows.second - rows.first)) /
                       static_cast<double>(height * width)));

    const int64_t planes = batch.channels_last ? 1 : images.shape()[1];
    const int64_t pixel_bytes =
        images.element_size() * (batch.channels_last ? images.shape()[3] : 1);
    return MixRows(
        images, partner, [&](std::byte* image, const std::byte* other) {
          for (int64_t plane = 0; plane < planes; ++plane) {
            for (int64_t y = rows.first; y < rows.second; ++y) {
              const int64_t at =
                  ((plane * height + y) * width + columns.first) * pixel_bytes;
              std::copy_n(other + at, across * pixel_bytes, image + at);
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
