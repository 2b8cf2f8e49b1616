#ifndef HEADRACE_DATASETS_BATCH_COLLATOR_H_
#define HEADRACE_DATASETS_BATCH_COLLATOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "headrace/datasets/batch/field_builder.h"
#include "headrace/datasets/batch/runner.h"
#include "headrace/datasets/batch/sample_plan.h"

namespace headrace::internal {

// Puts samples together as one batch, for a loader or for a list of images.
class Collator {
 public:
  // `plan` must outlive it.
  Collator(const SamplePlan& plan, CollateOptions options, int64_t rows)
      : plan_(plan), options_(std::move(options)), rows_(rows) {}

  // Call it once, before the others.
  absl::Status Allocate();

  // Takes sample `index`, which `runner` has run. Threads may add different
  // rows at once. It fails only for lack of memory. `upcoming` is memory to
  // prefetch meanwhile.
  absl::Status Add(int64_t row, int64_t index, bool valid, Runner& runner,
                   absl::Span<const std::byte> upcoming = {});

  // The sample that was added in `row`.
  int64_t index(int64_t row) const { return indices_[row]; }

  // Returns the batch of the kept rows, each of which has been added.
  absl::StatusOr<Batch> Finish(const KeptRows& kept);

 private:
  // A sample's pixels, until the sizes of all are known.
  struct Emitted {
    Emission emission;
    Tensor pixels;
  };

  absl::Status JoinEmitted(const KeptRows& kept);

  const SamplePlan& plan_;
  const CollateOptions options_;
  const int64_t rows_;
  Batch batch_;
  // These point into `batch_`. The sizes are null if it has no image.
  int64_t* indices_ = nullptr;
  bool* valid_ = nullptr;
  int64_t* sizes_ = nullptr;
  int64_t* original_sizes_ = nullptr;
  // There is one for each output, but a null one for an output that is emitted.
  std::vector<std::unique_ptr<FieldBuilder>> builders_;
  std::vector<Emitted> emitted_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_BATCH_COLLATOR_H_
