#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_MASK_STACK_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_MASK_STACK_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/types/span.h"
#include "headrace/datasets/transforms/canvas/plane.h"

namespace headrace::internal {

// Stands in for the source of a plane of many masks. It records their steps,
// and runs them all on one mask at a time, so that only the result is ever
// whole.
class MaskStack final : public DeferredImage {
 public:
  using Step = std::function<absl::Status(Plane&)>;

  // Null unless the masks are large together, and their source has layers.
  // `plane` has no pending work, and must outlive the result.
  static std::shared_ptr<MaskStack> For(Plane& plane);

  explicit MaskStack(Plane& plane);

  absl::Status Record(Step step);
  absl::Status Keep(absl::Span<const int64_t> masks);

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override;

 private:
  // Makes this object the plane's source, with the shape of `spec_`.
  absl::Status Restart();

  Plane& plane_;
  const DeferredImage& source_;
  const SampleSpec stored_;
  SampleSpec spec_;              // After the steps.
  std::vector<int64_t> layers_;  // Those of `source_` that are kept.
  std::vector<Step> steps_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_MASK_STACK_H_
