#ifndef HEADRACE_DATASETS_BATCH_RUNNER_H_
#define HEADRACE_DATASETS_BATCH_RUNNER_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "headrace/datasets/batch/sample_plan.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/transforms/canvas/emitter.h"
#include "headrace/datasets/transforms/canvas/sample.h"

namespace headrace::internal {

struct RunOptions {
  bool channels_last = false;
  bool has_pixels = true;  // If not, only the shapes in the slot are followed.
  std::vector<std::string>* trace = nullptr;  // It gets the plain steps.
  bool is_alone = true;                       // As in EmitOptions.
};

// Takes one sample after another through a plan. All steps run here, whether
// for a loader, for one sample of a dataset or for one image. It serves one
// thread, and one plan between calls of Clear().
class Runner {
 public:
  // The caller puts each sample here, as by Dataset::Load.
  SampleSlot& slot() { return slot_; }

  // Records each view's steps on the sample in the slot, and decodes what they
  // need. After that only a lack of memory can fail.
  absl::Status Run(const SamplePlan& plan, SampleKey key,
                   const RunOptions& options = {});

  // The result of Run(), in which this output has a plane unless it is text.
  Sample& result(const SamplePlan::Output& output) {
    return samples_[output.view];
  }
  Plane& plane(const SamplePlan::Output& output) {
    return result(output).planes[output.field];
  }

  // If the plan emits: what the sample becomes, and the writing of that.
  const Emission& emission() const { return emission_; }
  absl::Status Emit(const Tensor& place);

  // Lets go of the plan and the sample, with its files, its decoders and any
  // outsize scratch.
  void Clear();

  // Returns the time spent in decoders since the last call.
  double TakeDecodeSeconds();

 private:
  absl::Status DecodeWhole();
  absl::Status Measure(const RunOptions& options);

  SampleSlot slot_;
  const SamplePlan* plan_ = nullptr;
  std::vector<Sample> samples_;  // One for each view.
  Emission emission_;
  EmitOptions emit_options_;
  double decode_seconds_ = 0;
};

// Lends the calling thread's runner, which keeps its scratch and its kernels
// from call to call.
class LentRunner {
 public:
  LentRunner();
  ~LentRunner();

  Runner& operator*() const { return *runner_; }
  Runner* operator->() const { return runner_.get(); }

 private:
  std::unique_ptr<Runner> runner_;
};

// Adds the sample's name to a step's error. An error from a file has it
// already.
absl::Status NameSample(const absl::Status& status, const Dataset& dataset,
                        int64_t index);

// If the dataset's images all have one shape, follows that through the plan, so
// that a step which cannot take it shows before any sample is read.
absl::Status CheckShapes(const SamplePlan& plan, uint64_t seed);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_BATCH_RUNNER_H_
