#include <atomic>
#include <map>
#include <mutex>

#include <algorithm>
#include <cstdint>
#include "headrace/datasets/batch/field_builder.h"
#include "headrace/kernels/simd/memory.h"

namespace headrace::internal {
namespace {

class StackBuilder final : public FieldBuilder {
 public:
  StackBuilder(const SamplePlan::Output& output, int64_t rows,
               const Tensor* memory)
      : output_(output), rows_(rows), memory_(memory) {}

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
    Shape shape(spec.rank + 1, rows_);
    std::ranges::copy(spec.shape(), shape.begin() + 1);
    const bool fits =
        memory_ != nullptr && memory_->size() != 0 &&
        spec.byte_size() <= memory_->byte_size() / rows_ &&
        reinterpret_cast<uintptr_t>(memory_->data()) % SizeOf(spec.dtype) == 0;
    ABSL_ASSIGN_OR_RETURN(
        values_, fits ? Tensor::Wrap(memory_->mutable_data(), spec.dtype, shape,
                                     {}, memory_->owner())
                      : Tensor::Allocate(spec.dtype, shape));
    spec_ = spec;
    row_bytes_ = spec.byte_size();
    stream_ = IsWorthStreaming(rows_ * row_bytes_);
    has_spec_.store(true, std::memory_order_release);
    return absl::OkStatus();
  }

  const SamplePlan::Output& output_;
  const int64_t rows_;
  const Tensor* const memory_;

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
                                               int64_t rows,
                                               const Tensor* memory) {
  return std::make_unique<StackBuilder>(output, rows, memory);
}

}  // namespace headrace::internal
