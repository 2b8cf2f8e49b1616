#include "headrace/datasets/transforms/canvas/step_list.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/transforms/canvas/annotations.h"

namespace headrace {
namespace {

// A key that gives the steps random streams separate from the loader's own.
constexpr uint64_t kStepDraws = 0x73746570;

RandomStream StreamOf(const SampleKey& key) {
  return RandomStream(key.seed).Fork({kStepDraws,
                                      static_cast<uint64_t>(key.epoch),
                                      static_cast<uint64_t>(key.index),
                                      static_cast<uint64_t>(key.occurrence)});
}

}  // namespace

absl::Status ServesOnlyImages(absl::Span<const FieldInfo> fields) {
  for (const FieldInfo& field : fields) {
    if (field.has_places())
      return internal::CannotFollow(field, /*may_keep_places=*/true);
  }
  return absl::OkStatus();
}

absl::Status StepList::Append(std::shared_ptr<const Step> step) {
  if (step->kind() != StepKind::kMixing) {
    if (mixes_samples()) {
      return InvalidArgument(step->name(), " must come before ",
                             steps_.back()->name(),
                             ", which works on whole batches");
    }
    ++sample_steps_;
    draws_ |= step->draws();
    hides_spec_ |= step->hides_spec();
  }
  steps_.push_back(std::move(step));
  return absl::OkStatus();
}

std::shared_ptr<const Step> StepList::TakeEmittingStep() {
  if (empty() || steps_.back()->emitter() == nullptr) return nullptr;
  std::shared_ptr<const Step> last = std::move(steps_.back());
  steps_.pop_back();
  --sample_steps_;
  return last;
}

absl::Status StepList::Serves(absl::Span<const FieldInfo> fields) const {
  for (const std::shared_ptr<const Step>& step : steps_)
    ABSL_RETURN_IF_ERROR(step->Named(step->Serves(fields)));
  return absl::OkStatus();
}

std::string StepList::ToString() const {
  return absl::StrJoin(steps_, " | ", [](std::string* out, const auto& step) {
    *out += FormatCall(step->name(), step->ToArgs());
  });
}

absl::Status StepList::Run(Canvas& canvas, const SampleKey& key) const {
  RandomStream sample(0);
  RandomStream random(0);
  uint64_t ordinal = 0;
  for (size_t i = 0; i < sample_steps_; ++i) {
    const Step& step = *steps_[i];
    if (step.kind() == StepKind::kRandom) {
      if (ordinal == 0) sample = StreamOf(key);
      random = sample.Fork({ordinal++});
      if (const absl::Status status = canvas.RequireOneSize(); !status.ok())
        return step.Named(status);
    }
    if (const absl::Status status = step.Run(canvas, random); !status.ok())
      return step.Named(status);
  }
  return absl::OkStatus();
}

absl::Status StepList::RunOnBatch(MixedBatch& batch,
                                  const SampleKey& key) const {
  for (size_t i = sample_steps_; i < steps_.size(); ++i) {
    // These keys count down from the largest, so that they never collide with
    // those of the per-sample steps, which count up from 0.
    RandomStream random = StreamOf(key).Fork({~uint64_t{i - sample_steps_}});
    ABSL_RETURN_IF_ERROR(steps_[i]->Named(steps_[i]->Mix(batch, random)));
  }
  return absl::OkStatus();
}

}  // namespace headrace
