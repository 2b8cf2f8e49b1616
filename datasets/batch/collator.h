#ifndef HEADRACE_DATASETS_BATCH_COLLATOR_H_
#define HEADRACE_DATASETS_BATCH_COLLATOR_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "headrace/datasets/batch/field_builder.h"

namespace headrace::internal {

// Puts samples together as one batch. Its arguments must outlive it.
class Collator {
 public:
  Collator(const Dataset& dataset, const SamplePlan& plan,
           const LoaderOptions& options, int64_t rows)
      : dataset_(dataset), plan_(plan), options_(options), rows_(rows) {}

  // Call it once, before the others. `memory` is as in BatchRequest.
  absl::Status Allocate(const Tensor& memory);

  // Takes sample `index`, which `runner` has run. Threads may add different
  // rows at once. It fails only for lack of memory, and if the dataset's
  // ReadLabel throws, the row is as it was.
  absl::Status Add(int64_t row, int64_t index, bool valid, Runner& runner,
                   absl::Span<const std::byte> upcoming);

  // The batch of these rows: at least one, in ascending order, and each added.
  absl::StatusOr<Batch> Finish(absl::Span<const int64_t> rows);

 private:
  const Dataset& dataset_;
  const SamplePlan& plan_;
  const LoaderOptions& options_;
  const int64_t rows_;
  bool has_sizes_ = false;
  Batch batch_;
  std::vector<std::unique_ptr<FieldBuilder>> builders_;  // Of the outputs.
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_BATCH_COLLATOR_H_
