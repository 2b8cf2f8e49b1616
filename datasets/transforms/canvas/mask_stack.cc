#include "headrace/datasets/transforms/canvas/mask_stack.h"

#include <numeric>
#include <utility>

namespace headrace::internal {

std::shared_ptr<MaskStack> MaskStack::For(Plane& plane) {
  // Below this size, it is faster to plan each step once for all the masks.
  constexpr int64_t kLeastBytes = 16 << 20;
  if (plane.deferred() == nullptr || plane.spec().byte_size() < kLeastBytes ||
      plane.deferred()->Layer(0) == nullptr)
    return nullptr;
  return std::make_shared<MaskStack>(plane);
}

MaskStack::MaskStack(Plane& plane)
    : plane_(plane),
      source_(*plane.deferred()),
      stored_(plane.spec()),
      spec_(stored_),
      layers_(stored_.channels()) {
  std::iota(layers_.begin(), layers_.end(), 0);
}

absl::Status MaskStack::Record(Step step) {
  ABSL_RETURN_IF_ERROR(plane_.Start(
      {.view = {spec_}, .scratch = &plane_.scratch(), .has_pixels = false}));
  ABSL_RETURN_IF_ERROR(step(plane_));
  spec_ = plane_.spec();
  steps_.push_back(std::move(step));
  return Restart();
}

absl::Status MaskStack::Keep(absl::Span<const int64_t> masks) {
  for (size_t i = 0; i < masks.size(); ++i) layers_[i] = layers_[masks[i]];
  layers_.resize(masks.size());
  spec_.dims[0] = std::ssize(masks);
  return Restart();
}

absl::Status MaskStack::Restart() {
  return plane_.Start(
      {.view = {spec_}, .deferred = this, .scratch = &plane_.scratch()});
}

absl::StatusOr<SampleView> MaskStack::Decode(const Region& region,
                                             Scratch& scratch) {
  const SampleSpec result = SampleSpec::Image(spec_.dtype, spec_.channels(),
                                              region.height, region.width);
  ABSL_ASSIGN_OR_RETURN(std::byte* const out,
                        scratch.Allocate(result.byte_size()));
  const SampleView one = {
      SampleSpec::Image(stored_.dtype, 1, stored_.height(), stored_.width())};
  Scratch work;
  Plane mask;
  for (size_t i = 0; i < layers_.size(); ++i) {
    work.Reset();
    const std::unique_ptr<DeferredImage> layer = source_.Layer(layers_[i]);
    ABSL_RETURN_IF_ERROR(
        mask.Start({.view = one, .deferred = layer.get(), .scratch = &work}));
    for (const Step& step : steps_) ABSL_RETURN_IF_ERROR(step(mask));
    ABSL_RETURN_IF_ERROR(mask.Crop(region));
    ABSL_RETURN_IF_ERROR(mask.WriteTo(out + i * mask.spec().byte_size()));
  }
  return SampleView::RowMajor(result, out);
}

}  // namespace headrace::internal
