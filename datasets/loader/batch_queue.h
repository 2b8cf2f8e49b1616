#ifndef HEADRACE_DATASETS_LOADER_BATCH_QUEUE_H_
#define HEADRACE_DATASETS_LOADER_BATCH_QUEUE_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "headrace/datasets/batch/batch.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/loader/options.h"
#include "headrace/datasets/loader/stats.h"

namespace headrace {
namespace internal {
class Feed;
}  // namespace internal

// A loader for a caller who chooses the samples, as with a sampler of its own.
// It builds the batches that it is asked for in parallel, and gives them in
// that order. Use it from one thread at a time, and not on both sides of a
// fork.
class BatchQueue {
 public:
  struct Request {
    std::vector<int64_t> indices;

    // A sample's draws depend on the seed, its index and its position, which
    // counts on from this one. So a repeated sample gets other draws.
    uint64_t seed = 0;
    int64_t position = 0;

    // Contiguous, writable memory, such as a pinned buffer. The batch's primary
    // field is written to its start, if it is stacked and fits.
    Tensor memory;
  };

  // The options for order, ranks and bad samples must be the defaults.
  // `batch_size` is the usual one, and only tunes how threads share the work.
  static absl::StatusOr<BatchQueue> Create(DatasetPtr dataset,
                                           LoaderOptions options = {});

  BatchQueue(BatchQueue&&) noexcept;
  BatchQueue& operator=(BatchQueue&&) noexcept;
  ~BatchQueue();

  // An index outside the dataset is kOutOfRange, and then nothing is queued.
  absl::Status Submit(Request request);

  // The oldest request's batch, or the error of its first bad sample.
  absl::StatusOr<Batch> Take();

  // Waits until Take() would not block. Returns false if `timeout` passes
  // first.
  bool WaitFor(std::chrono::nanoseconds timeout);

  // Forgets every request.
  absl::Status Clear();

  LoaderStats stats() const;

 private:
  explicit BatchQueue(std::unique_ptr<internal::Feed> feed);

  std::unique_ptr<internal::Feed> feed_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_LOADER_BATCH_QUEUE_H_
