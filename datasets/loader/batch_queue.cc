#include "headrace/datasets/loader/batch_queue.h"

#include <utility>

#include "headrace/datasets/loader/feed.h"

namespace headrace {

absl::StatusOr<BatchQueue> BatchQueue::Create(DatasetPtr dataset,
                                              LoaderOptions options) {
  if (options.shuffle || options.drop_last || options.weights ||
      options.balance_classes || options.num_samples ||
      options.world_size > 1 || options.from_environment ||
      options.on_error != OnError::kRaise)
    return InvalidArgument(
        "a queue's caller chooses the samples, and handles bad ones");
  options.world_size = 1;
  ABSL_ASSIGN_OR_RETURN(
      internal::LoaderPlan plan,
      internal::LoaderPlan::Create(std::move(dataset), std::move(options)));
  return BatchQueue(std::make_unique<internal::Feed>(std::move(plan)));
}

BatchQueue::BatchQueue(std::unique_ptr<internal::Feed> feed)
    : feed_(std::move(feed)) {}
BatchQueue::BatchQueue(BatchQueue&&) noexcept = default;
BatchQueue& BatchQueue::operator=(BatchQueue&&) noexcept = default;
BatchQueue::~BatchQueue() = default;

absl::Status BatchQueue::Submit(Request request) {
  if (request.indices.empty())
    return InvalidArgument("a batch needs at least one index");
  if (request.position < 0 || request.position > int64_t{1} << 62)
    return InvalidArgument("position ", request.position, " is out of range");
  if (!request.memory.is_contiguous() || !request.memory.is_writable())
    return InvalidArgument("memory must be contiguous and writable");
  for (const int64_t index : request.indices)
    ABSL_RETURN_IF_ERROR(feed_->plan().dataset->CheckIndex(index));
  ABSL_RETURN_IF_ERROR(feed_->Start());
  feed_->Request({{0, request.position},
                  request.seed,
                  std::move(request.indices),
                  std::move(request.memory)});
  return absl::OkStatus();
}

bool BatchQueue::WaitFor(std::chrono::nanoseconds timeout) {
  if (feed_->Forked() || feed_->requested() == 0) return true;
  feed_->ConsumerIsBack();
  return feed_->WaitUntil(internal::DeadlineAfter(timeout));
}

absl::StatusOr<Batch> BatchQueue::Take() {
  ABSL_RETURN_IF_ERROR(feed_->CheckNotForked());
  if (feed_->requested() == 0)
    return absl::FailedPreconditionError("no batch has been asked for");
  WaitFor(std::chrono::nanoseconds::max());
  internal::BuiltBatch built = feed_->Take();
  if (!built.failed.empty()) return std::move(built.failed.front().status);
  if (built.batch.ok()) feed_->HandOut(*built.batch);
  return std::move(built.batch);
}

absl::Status BatchQueue::Clear() {
  ABSL_RETURN_IF_ERROR(feed_->CheckNotForked());
  feed_->Clear();
  return absl::OkStatus();
}

LoaderStats BatchQueue::stats() const { return feed_->stats(); }

}  // namespace headrace
