#include <atomic>
#include <map>
#include <mutex>

#include "headrace/datasets/loader/collate/field_builder.h"
#include "headrace/kernels/simd/memory.h"

namespace headrace::internal {
namespace {

class StackBuilder final : public FieldBuilder {
 public:
  StackBuilder(const SamplePlan::Output& output, int64_t rows)
      : output_(output), rows_(rows) {}

  absl::Status Add(int64_t row, Runner& runner,
                   absl::Span<const std::byte> upcoming) override {
    Plane& plane = runner.plane(output_);
    const SampleSpec& spec = plane.written_spec();
    if (!has_spec_.load(std::memory_order_acquire))
      ABSL_RETURN_IF_ERROR(Allocate(spec));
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
      ABSL_RETURN_IF_ERROR(RequireOneSpec(output_.info, kept, [&](int64_t row) {
        return other_specs_.contains(row) ? other_specs_.at(row) : spec_;
      }));
    }
    return BatchField{output_.info, KeepRows(values_, kept.rows)};
  }

 private:
  // The first row to be ready decides the spec.
  absl::Status Allocate(const SampleSpec& spec) {
    const std::lock_guard lock(mutex_);
    if (has_spec_) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(values_,
                          AllocateRows(spec.dtype, rows_, spec.shape()));
    spec_ = spec;
    row_bytes_ = spec.byte_size();
    stream_ = IsWorthStreaming(rows_ * row_bytes_);
    has_spec_.store(true, std::memory_order_release);
    return absl::OkStatus();
  }

  const SamplePlan::Output& output_;
  const int64_t rows_;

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

std::unique_ptr<FieldBuilder> MakeStackBuilder(const SamplePlan::Output& output,
                                               int64_t rows) {
  return std::make_unique<StackBuilder>(output, rows);
}

}  // namespace headrace::internal
