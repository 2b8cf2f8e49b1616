#ifndef HEADRACE_DATASETS_LOADER_FEED_H_
#define HEADRACE_DATASETS_LOADER_FEED_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "headrace/core/stopwatch.h"
#include "headrace/datasets/loader/pipeline.h"
#include "headrace/datasets/loader/stats.h"

namespace headrace::internal {

// The consumer's end of a pipeline. It starts the threads on demand, refuses to
// work after a fork, and keeps the statistics. Its methods are for one thread.
class Feed {
 public:
  explicit Feed(LoaderPlan plan);
  ~Feed();

  const LoaderPlan& plan() const { return plan_; }

  // Starts the threads, unless they run already.
  absl::Status Start();

  // Whether the threads were started before a fork, and so do not exist.
  bool Forked() const;
  absl::Status CheckNotForked() const;

  // These pass calls on to the Pipeline, and all but Clear() need Start() to
  // have passed.
  void Request(BatchRequest request) { pipeline_->Request(std::move(request)); }
  int64_t requested() const {
    return pipeline_ == nullptr ? 0 : pipeline_->requested();
  }
  int64_t wanted() const { return pipeline_->wanted(); }
  void Clear();
  bool WaitUntil(std::chrono::steady_clock::time_point deadline);
  BuiltBatch Take();

  // The time from the first of these to the second counts as the consumer's.
  void HandOut(const Batch& batch);
  void ConsumerIsBack();

  LoaderStats stats() const;

 private:
  const LoaderPlan plan_;
  std::unique_ptr<Pipeline> pipeline_;
  uint32_t generation_ = 0;
  LoaderStats stats_;
  std::optional<Stopwatch> away_;
};

// `timeout` from now, or the farthest time that there is.
std::chrono::steady_clock::time_point DeadlineAfter(
    std::chrono::nanoseconds timeout);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_LOADER_FEED_H_
