#ifndef HEADRACE_DATASETS_TRANSFORMS_STEPS_FILTER_H_
#define HEADRACE_DATASETS_TRANSFORMS_STEPS_FILTER_H_

#include <cstdint>
#include <optional>

#include "headrace/datasets/transforms/step.h"

namespace headrace::steps {

// The parameters that every step which resizes has.
struct Filter : ResizeFilter {
  std::optional<bool> antialias = true;
  std::optional<bool> one_thread, fused_places;

  void Declare(ParamList& list) {
    // Text that means the same is spelt the same.
    if (is_nearest() && !is_torch()) interpolation = Interpolation::kNearest;
    list.Optional("interpolation", interpolation, "The filter.");
    list.Optional("antialias", antialias,
                  "Pillow always antialiases, so False needs torch.");
    DeclareAlpha(list, alpha);
    DeclareArithmetic(list, arithmetic);
  }

  // For the steps that a model's floats go through.
  void DeclareVariant(ParamList& list) {
    list.Optional("one_thread", one_thread,
                  "Without antialias, add floats as PyTorch does when it has "
                  "one thread. None means False.")
        .KeywordOnly()
        .OmittedIfNone();
    list.Optional("fused_places", fused_places,
                  "Without antialias, place floats as a PyTorch does that was "
                  "built with fused multiply-adds there. None means False.")
        .KeywordOnly()
        .OmittedIfNone();
  }

  ResizeFilter Whole() const {
    return {interpolation,
            alpha,
            arithmetic,
            antialias != false,
            {one_thread == true, fused_places == true}};
  }

  absl::Status Check() const { return Whole().Check(); }

  absl::Status Apply(Canvas& canvas, int64_t height, int64_t width) const {
    return canvas.Resize(height, width, Whole());
  }
};

}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_STEPS_FILTER_H_
