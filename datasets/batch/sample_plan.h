#ifndef HEADRACE_DATASETS_BATCH_SAMPLE_PLAN_H_
#define HEADRACE_DATASETS_BATCH_SAMPLE_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/transforms/canvas/sample.h"
#include "headrace/datasets/transforms/canvas/step_list.h"

namespace headrace {

// One of the transforms that a sample goes through, side by side.
struct View {
  std::string name;  // It is empty for a sole transform.
  StepList steps;

  // Each view draws under a seed of its own, whichever others there are.
  uint64_t SeedFor(uint64_t seed) const;
};

namespace internal {

// What becomes of each of a dataset's samples: the views that are made of it,
// and the fields that come out. It is immutable.
struct SamplePlan {
  struct Output {
    FieldInfo info;    // It has the name under which it comes out.
    size_t view = 0;   // This view holds it,
    size_t field = 0;  // as this one of the dataset's fields.
  };

  // With one view that has no name, each field keeps its name. Otherwise each
  // view gives its primary field under its own name, and the other fields that
  // steps change as VIEW.FIELD; the rest follow, once. It fails if a step
  // cannot serve a field.
  static absl::StatusOr<SamplePlan> Create(const DatasetInfo& info,
                                           std::vector<View> views);

  // Plans for one image with no dataset. It is cast to `dtype`, if that is
  // given.
  static absl::StatusOr<SamplePlan> ForImage(const StepList& steps,
                                             std::optional<DType> dtype);

  // Fails if the steps mix samples, which takes a loader's batch.
  absl::Status RequireNoMixing() const;

  // Makes the primary field come out as a model's inputs, if the only view's
  // last step has an emitter. It fails if the sample has more that steps
  // change.
  absl::Status Emit();

  const Emitter* emitter() const {
    return emitting_step == nullptr ? nullptr : emitting_step->emitter();
  }

  SampleLayout layout;
  std::vector<View> views;
  std::vector<Output> outputs;

  // The positions among the outputs of the first view's primary field, and of
  // its label.
  std::optional<size_t> primary, label;

  // After Emit(), the step that no view has any more, and what it casts to.
  std::shared_ptr<const Step> emitting_step;
  std::optional<DType> emitted_dtype;
};

}  // namespace internal

}  // namespace headrace

#endif  // HEADRACE_DATASETS_BATCH_SAMPLE_PLAN_H_
