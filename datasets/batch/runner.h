#ifndef HEADRACE_DATASETS_BATCH_RUNNER_H_
#define HEADRACE_DATASETS_BATCH_RUNNER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "headrace/datasets/batch/sample_plan.h"

namespace headrace::internal {

// Takes one sample after another from a dataset through a plan. It serves one
// thread, and one dataset and plan between calls of Clear().
class Runner {
 public:
  absl::Status Load(const Dataset& dataset, int64_t index,
                    const Tensor* fetched = nullptr) {
    return dataset.Load(index, slot_, fetched);
  }

  // Records each view's steps on the sample that has been loaded, and decodes
  // what they need. After that only a lack of memory can fail. `trace`, unless
  // it is null, gets the plain steps.
  absl::Status Run(const Dataset& dataset, const SamplePlan& plan,
                   const SampleKey& key, bool channels_last,
                   std::vector<std::string>* trace = nullptr) {
    if (kept_ != nullptr && kept_->Resume(slot_.entries_[0].view))
      return absl::OkStatus();
    return RunAfresh(dataset, plan, key, channels_last, trace);
  }

  // Follows shapes alone through the plan, so that a mistake shows before any
  // sample is read.
  absl::Status Rehearse(const DatasetInfo& info, const SamplePlan& plan,
                        uint64_t seed);

  // One field, with no step and no cast.
  absl::StatusOr<FieldValue> ReadStored(const Dataset& dataset, int64_t index,
                                        size_t field);

  // The results of Run().
  Plane& plane(const SamplePlan::Output& output) {
    return canvases_[output.view].planes_[output.field];
  }
  std::vector<std::string>& texts(const SamplePlan::Output& output) {
    return slot_.entries_[output.field].texts;
  }
  BoxFormat format(const SamplePlan::Output& output) {
    return canvases_[output.view].annotations_.FormatOf(plane(output));
  }
  const SampleSpec& stored_spec(const SamplePlan::Output& output) const {
    return slot_.entries_[output.field].view.spec;
  }

  // Lets go of the sample, with its files, its decoders and any outsize
  // scratch.
  void Clear();

  // The time spent in decoders since the last call.
  double TakeDecodeSeconds();

 private:
  absl::Status RunAfresh(const Dataset& dataset, const SamplePlan& plan,
                         const SampleKey& key, bool channels_last,
                         std::vector<std::string>* trace);
  absl::Status DecodeWhole();
  absl::Status RunSteps(const DatasetInfo& info, const SamplePlan& plan,
                        SampleKey key, bool channels_last, bool has_pixels,
                        std::vector<std::string>* trace);

  SampleSlot slot_;
  std::vector<Canvas> canvases_;  // One for each view.
  Plane* kept_ = nullptr;  // The only plane, if its work may serve again.
  double decode_seconds_ = 0;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_BATCH_RUNNER_H_
