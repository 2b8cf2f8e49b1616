#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "headrace/datasets/batch/field_builder.h"
#include "headrace/kernels/simd/memory.h"

namespace headrace::internal {
namespace {

class StackBuilder final : public FieldBuilder {
 public:
  explicit StackBuilder(const Task& task) : FieldBuilder(task) {}

  absl::Status Add(int64_t row, Sample& sample,
                   absl::Span<const std::byte> upcoming) override {
    Plane& plane = sample.planes[task_.field];
    const SampleSpec& spec = plane.written_spec();
    if (!has_spec_.load(std::memory_order_acquire))
      ABSL_RETURN_IF_ERROR(Allocate(
          task_.is_primary ? task_.options.row_spec.value_or(spec) : spec));
    if (AreSame(spec, spec_)) {
      return plane.WriteTo(values_.mutable_data() + row * row_bytes_, stream_,
                           upcoming);
    }
    const std::lock_guard lock(mutex_);
    other_specs_[row] = spec;
    return absl::OkStatus();
  }

  absl::StatusOr<BatchField> Finish(const KeptRows& kept) override {
    if (!other_specs_.empty()) {
      ABSL_RETURN_IF_ERROR(kept.RequireOneSpec(task_.info, [&](int64_t row) {
        return other_specs_.contains(row) ? other_specs_.at(row) : spec_;
      }));
    }
    return BatchField{task_.info, kept.Select(values_)};
  }

 private:
  // The first row to be ready decides the spec.
  absl::Status Allocate(const SampleSpec& spec) {
    const std::lock_guard lock(mutex_);
    if (has_spec_) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(values_, PlaceRows(task_.rows, spec));
    spec_ = spec;
    row_bytes_ = spec.byte_size();
    stream_ = IsWorthStreaming(values_.byte_size());
    has_spec_.store(true, std::memory_order_release);
    return absl::OkStatus();
  }

  std::atomic<bool> has_spec_ = false;
  SampleSpec spec_;
  int64_t row_bytes_ = 0;
  bool stream_ = false;
  Tensor values_;

  // Keyed by row, so that an error does not depend on the threads' timing.
  std::mutex mutex_;
  std::map<int64_t, SampleSpec> other_specs_;
};

}  // namespace

std::unique_ptr<FieldBuilder> MakeStackBuilder(const FieldBuilder::Task& task) {
  return std::make_unique<StackBuilder>(task);
}

}  // namespace headrace::internal
