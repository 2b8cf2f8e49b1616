#ifndef HEADRACE_DATASETS_LOADER_BATCH_BUILDER_H_
#define HEADRACE_DATASETS_LOADER_BATCH_BUILDER_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "headrace/datasets/batch/batch.h"
#include "headrace/datasets/batch/collator.h"
#include "headrace/datasets/batch/runner.h"
#include "headrace/datasets/loader/loader_plan.h"
#include "headrace/datasets/loader/options.h"
#include "headrace/datasets/loader/order.h"

namespace headrace::internal {

// Asks for the batch of one training step.
struct BatchRequest {
  Cursor step;
  uint64_t seed = 0;
  // If there are any, these samples take the place of the plan's order.
  std::vector<int64_t> indices;
  // Contiguous memory for the primary field, which is used if it is large
  // enough.
  Tensor memory;
};

struct StageSeconds {
  double read = 0;
  double decode = 0;
  double transform = 0;
  double python = 0;

  StageSeconds& operator+=(const StageSeconds& other) {
    read += other.read;
    decode += other.decode;
    transform += other.transform;
    python += other.python;
    return *this;
  }
};

struct FailedSample {
  int64_t index;
  absl::Status status;
};

struct BuiltBatch {
  absl::StatusOr<Batch> batch;       // It has no rows if all were skipped.
  std::vector<FailedSample> failed;  // In sample order.
  StageSeconds seconds;
};

// Makes one rank's batch for one training step. Threads fill different rows at
// once. Nothing here throws: an exception from a dataset or a transform becomes
// a Status.
class BatchBuilder {
 public:
  BatchBuilder(const LoaderPlan& plan, BatchRequest request);

  int64_t rows() const { return rows_; }

  absl::StatusOr<Fetched> Fetch(int64_t row);

  // Fills [begin, end). For a single row, `fetched` may be the result of Fetch,
  // which this takes.
  StageSeconds Fill(int64_t begin, int64_t end, Runner& runner,
                    absl::StatusOr<Fetched>* fetched = nullptr);

  // Call once every row is filled.
  BuiltBatch Finish();

 private:
  void FillRows(int64_t begin, int64_t end, Runner& runner,
                absl::StatusOr<Fetched>* fetched, double& read_seconds);
  absl::Status Render(int64_t row, Draw draw, bool valid, Runner& runner,
                      absl::StatusOr<Fetched>* fetched,
                      absl::Span<const std::byte> upcoming,
                      double* read_seconds);
  void Recover(int64_t row, int64_t index, absl::Status status, Runner& runner);
  bool IsPadding(int64_t row) const;
  void Abandon(int64_t row, absl::Status status);
  absl::Status Mix(Batch& batch) const;
  absl::StatusOr<Batch> Assemble();

  const LoaderPlan& plan_;
  const BatchRequest request_;
  const Order::Epoch order_;
  const int64_t first_position_;
  const int64_t rows_;
  Collator collator_;
  const absl::Status allocated_;

  // Keyed by row, so that the result does not depend on the threads' timing.
  std::mutex mutex_;
  std::map<int64_t, FailedSample> failed_;
  std::map<int64_t, absl::Status> fatal_;
  std::atomic<bool> out_of_memory_ = false;
  std::atomic<bool> lost_storage_ = false;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_LOADER_BATCH_BUILDER_H_
