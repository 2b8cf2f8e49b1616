#ifndef HEADRACE_DATASETS_BATCH_FIELD_BUILDER_H_
#define HEADRACE_DATASETS_BATCH_FIELD_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "headrace/datasets/batch/batch.h"
#include "headrace/datasets/transforms/canvas/sample.h"

namespace headrace::internal {

struct CollateOptions {
  Collate collate = Collate::kStack;
  int64_t pad_to_multiple = 1;
  bool channels_last = false;

  // The primary field goes into this contiguous memory, if it is large enough.
  Tensor memory;
  // Its rows have this spec, if one is given, and not that of the first or of
  // the largest.
  std::optional<SampleSpec> row_spec;
};

// The rows that a batch keeps: at least one, in ascending order.
struct KeptRows {
  absl::Span<const int64_t> rows;
  absl::FunctionRef<std::string(int64_t row)> name_of;  // For messages.
  // Whether the other rows stay in the batch, as zeros. A list has no such
  // rows.
  bool leaves_gaps = false;

  // Moves the kept rows to the front and returns a view of them, or zeroes the
  // gaps.
  Tensor Select(const Tensor& all) const;

  // Fails, naming two samples, unless all the rows have one spec.
  absl::Status RequireOneSpec(
      const FieldInfo& field,
      absl::FunctionRef<SampleSpec(int64_t)> spec_of) const;
};

// Makes one field's rows into a part of a batch.
class FieldBuilder {
 public:
  // What a builder is made for. The references must outlive it.
  struct Task {
    const FieldInfo& info;
    size_t field;  // Its position in a sample.
    int64_t rows;
    const CollateOptions& options;
    bool is_primary;
  };

  virtual ~FieldBuilder() = default;

  // Takes the field from a sample whose steps have run. Threads may add
  // different rows at once. It fails only for lack of memory. `upcoming` is
  // memory to prefetch meanwhile.
  virtual absl::Status Add(int64_t row, Sample& sample,
                           absl::Span<const std::byte> upcoming) = 0;

  virtual absl::StatusOr<BatchField> Finish(const KeptRows& kept) = 0;

 protected:
  explicit FieldBuilder(const Task& task) : task_(task) {}

  // Returns so many rows of `spec`, in the options' memory if that can hold
  // them.
  absl::StatusOr<Tensor> PlaceRows(int64_t rows, const SampleSpec& spec) const;

  const Task task_;
};

// This builder writes each row straight into one tensor.
std::unique_ptr<FieldBuilder> MakeStackBuilder(const FieldBuilder::Task& task);

// This one holds the rows until their sizes are all known, to pad them or make
// a list.
std::unique_ptr<FieldBuilder> MakeStagingBuilder(
    const FieldBuilder::Task& task);

std::unique_ptr<FieldBuilder> MakeTextBuilder(const FieldBuilder::Task& task);

absl::StatusOr<Tensor> AllocateRows(DType dtype, int64_t rows, Dims row_shape);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_BATCH_FIELD_BUILDER_H_
