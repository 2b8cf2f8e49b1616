#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_STEP_LIST_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_STEP_LIST_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "headrace/core/random.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"
#include "headrace/datasets/field.h"
#include "headrace/datasets/transforms/canvas/canvas.h"

namespace headrace {

// All that a sample's random draws depend on.
struct SampleKey {
  uint64_t seed = 0;
  int64_t epoch = 0;
  int64_t index = 0;
  // Tells apart the repeats of one sample when sampling with replacement.
  int64_t occurrence = 0;
};

// A finished batch, which a mixing step may change in place or replace.
struct MixedBatch {
  Tensor data;
  Tensor labels;
  int64_t classes = 0;  // 0 if the dataset does not name them.
  bool channels_last = false;
};

namespace internal {
class Emitter;
}  // namespace internal

enum class StepKind { kPlain, kRandom, kMixing };

// A step with its parameters set and its type erased. step.h tells how to write
// one.
class Step {
 public:
  virtual ~Step() = default;

  std::string_view name() const { return name_; }
  StepKind kind() const { return kind_; }

  // Whether its draws can change a sample.
  virtual bool draws() const { return kind_ == StepKind::kRandom; }

  // Whether only running it on pixels shows its result's shape and dtype.
  // Without pixels it leaves them as they are.
  virtual bool hides_spec() const { return false; }

  // Fails, with the reason, unless it can serve a sample of these fields.
  virtual absl::Status Serves(absl::Span<const FieldInfo> fields) const = 0;

  // Null unless it makes a model's inputs when it is the last step.
  virtual const internal::Emitter* emitter() const { return nullptr; }

  virtual Args ToArgs() const = 0;
  virtual absl::Status Run(Canvas& canvas, RandomStream& random) const = 0;
  virtual absl::Status Mix(MixedBatch& batch, RandomStream& random) const = 0;

  // Adds the step's name to an error in its arguments. An error from a file
  // already has all its context.
  absl::Status Named(const absl::Status& status) const {
    return absl::IsInvalidArgument(status) ? WithContext(status, name_)
                                           : status;
  }

 protected:
  Step(std::string_view name, StepKind kind) : name_(name), kind_(kind) {}

 private:
  std::string_view name_;
  StepKind kind_;
};

// This is Serves() of a step that moves pixels with a kernel of its own, which
// no mask, box or keypoint can follow.
absl::Status ServesOnlyImages(absl::Span<const FieldInfo> fields);

// Steps in order: first those that act on one sample, and then those that mix a
// batch.
class StepList {
 public:
  // Fails if a step on one sample would follow one that mixes.
  absl::Status Append(std::shared_ptr<const Step> step);

  bool empty() const { return steps_.empty(); }
  bool mixes_samples() const { return sample_steps_ < steps_.size(); }

  // Whether any step on one sample draws, or hides its result's spec.
  bool draws() const { return draws_; }
  bool hides_spec() const { return hides_spec_; }

  // If the last step has an emitter, takes that step off and returns it.
  std::shared_ptr<const Step> TakeEmittingStep();

  // The text that parses to the same steps. It spells out every parameter,
  // but for a few that are None.
  std::string ToString() const;

  // Fails, naming the step, unless all can serve a sample of these fields.
  absl::Status Serves(absl::Span<const FieldInfo> fields) const;

  // Runs the steps on one sample.
  absl::Status Run(Canvas& canvas, const SampleKey& key) const;

  // Runs the steps that mix samples. `key.index` is the position of the
  // batch's first sample in the epoch.
  absl::Status RunOnBatch(MixedBatch& batch, const SampleKey& key) const;

 private:
  std::vector<std::shared_ptr<const Step>> steps_;
  size_t sample_steps_ = 0;
  bool draws_ = false;
  bool hides_spec_ = false;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_STEP_LIST_H_
