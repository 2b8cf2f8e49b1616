// The ways in which one field's rows become a part of a batch.

#ifndef HEADRACE_DATASETS_BATCH_FIELD_BUILDER_H_
#define HEADRACE_DATASETS_BATCH_FIELD_BUILDER_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "headrace/datasets/batch/batch.h"
#include "headrace/datasets/batch/runner.h"
#include "headrace/datasets/loader/options.h"

namespace headrace::internal {

// The rows that a batch keeps: at least one, in ascending order.
struct KeptRows {
  absl::Span<const int64_t> rows;
  absl::FunctionRef<std::string(int64_t row)> name_of;  // For messages.
};

class FieldBuilder {
 public:
  virtual ~FieldBuilder() = default;

  // Takes the field from the sample that `runner` has run. Threads may add
  // different rows at once. It fails only for lack of memory. `upcoming` is
  // memory to prefetch meanwhile.
  virtual absl::Status Add(int64_t row, Runner& runner,
                           absl::Span<const std::byte> upcoming) = 0;

  virtual absl::StatusOr<BatchField> Finish(const KeptRows& kept) = 0;
};

// The arguments must outlive each builder.

// Writes each row straight into one tensor: `memory`, if it is not null and is
// large enough.
std::unique_ptr<FieldBuilder> MakeStackBuilder(const SamplePlan::Output& output,
                                               int64_t rows,
                                               const Tensor* memory);

// Holds the rows until their sizes are all known, to pad them or make a list.
std::unique_ptr<FieldBuilder> MakeStagingBuilder(
    const SamplePlan::Output& output, int64_t rows,
    const LoaderOptions& options);

std::unique_ptr<FieldBuilder> MakeTextBuilder(const SamplePlan::Output& output,
                                              int64_t rows);

absl::StatusOr<Tensor> AllocateRows(DType dtype, int64_t rows, Dims row_shape);

// Moves these rows to the front, and returns a view of them.
Tensor KeepRows(const Tensor& tensor, absl::Span<const int64_t> rows);

// Fails, naming two samples, unless all the rows have one spec.
absl::Status RequireOneSpec(const FieldInfo& field, const KeptRows& kept,
                            absl::FunctionRef<SampleSpec(int64_t)> spec_of);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_BATCH_FIELD_BUILDER_H_
