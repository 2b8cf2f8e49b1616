#ifndef HEADRACE_DATASETS_TRANSFORMS_TRANSFORM_H_
#define HEADRACE_DATASETS_TRANSFORMS_TRANSFORM_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "headrace/core/registry.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/transforms/step.h"

namespace headrace {

// The steps that transform text can name. Add your own before parsing.
Registry<StepType>& Steps();

// All that a sample's random draws depend on.
struct SampleKey {
  uint64_t seed = 0;
  int64_t epoch = 0;
  int64_t index = 0;
  // Tells apart the repeats of one sample when sampling with replacement.
  int64_t occurrence = 0;
};

// The default of a call's key. While no member has been set, each call draws
// afresh. Once one has, the others count as 0.
inline constexpr SampleKey kNoKey = {0x6e6f2073656564ff, INT64_MIN, INT64_MIN,
                                     INT64_MIN};

// Steps applied to a sample, from one line of text:
//
//   random_crop(size=32, padding=4) | random_horizontal_flip() | to_tensor()
//
// Immutable, cheap to copy, and safe to use from many threads.
class Transform {
 public:
  // No steps.
  Transform() = default;

  // An error names the step and the parameter.
  static absl::StatusOr<Transform> Parse(std::string_view text);

  // With every parameter spelled out. It parses to the same transform.
  std::string ToString() const;

  // For inference, without a dataset: one [H,W,C] or [H,W] image of any strides
  // in, [C,H,W] out. The result has the dtype that the steps leave, unless
  // `dtype` is given.
  // Unless `layout` is given, a shape that looks like [C,H,W] is an error: a
  // first axis of up to 4, and a last one of more. Random steps draw the same
  // for the same `key`, and afresh without one.
  absl::StatusOr<Tensor> Apply(
      const Tensor& image, const SampleKey& key = kNoKey,
      std::optional<DType> dtype = std::nullopt,
      std::optional<AxisOrder> layout = std::nullopt) const;

  // Sample `key.index` of `dataset`, in the dataset's dtype: the same bits as a
  // loader gives it. Of named fields it is the first image; see
  // sample_fields.h.
  absl::StatusOr<Tensor> Apply(const Dataset& dataset,
                               const SampleKey& key) const;

  // The plain steps that a uint8 image of this [H,W,C] or [H,W] shape gets
  // under `key`. Applying that text gives the same bits.
  absl::StatusOr<std::string> Resolve(
      Dims shape, const SampleKey& key = {},
      std::optional<AxisOrder> layout = std::nullopt) const;

  // The general form of Apply(). `start` starts a canvas on the sample. Once
  // nothing is left to fail, `place` gives the memory for the result.
  absl::Status Render(
      const SampleKey& key, absl::FunctionRef<absl::Status(Canvas&)> start,
      absl::FunctionRef<absl::StatusOr<std::byte*>(const SampleSpec&)> place)
      const;

  // The two stages, for a loader. Run() records the sample steps on `canvas`.
  // RunOnBatch() applies the steps that mix samples; `key.index` is the
  // position of the batch's first sample in the epoch.
  absl::Status Run(Canvas& canvas, const SampleKey& key) const;
  absl::Status RunOnBatch(MixedBatch& batch, const SampleKey& key) const;
  bool mixes_samples() const { return sample_steps_ < steps_.size(); }
  bool draws() const { return draws_; }  // Whether any sample step is random.
  bool hides_spec() const { return hides_spec_; }  // As Step has it.

 private:
  std::vector<std::shared_ptr<const Step>> steps_;
  // How many steps act on one sample. Those that mix samples follow them.
  size_t sample_steps_ = 0;
  bool draws_ = false;
  bool hides_spec_ = false;
};

namespace internal {

// `key` with a value for each member that is as in kNoKey.
SampleKey CompleteKey(const Transform& transform, SampleKey key);

}  // namespace internal

struct Sample {
  Tensor data;
  Tensor label;
};

// One sample and its label, in the dataset's dtype. An index outside the
// dataset is kOutOfRange. Works on the calling thread alone, so also in a
// forked child.
absl::StatusOr<Sample> GetSample(const Dataset& dataset, int64_t index,
                                 const Transform& transform = {},
                                 uint64_t seed = 0, int64_t epoch = 0);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_TRANSFORM_H_
