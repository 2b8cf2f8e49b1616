#include "headrace/datasets/batch/runner.h"

#include <algorithm>
#include <utility>

#include "headrace/core/stopwatch.h"
#include "headrace/datasets/transforms/canvas/canvas.h"

namespace headrace::internal {
namespace {

// The runner is taken out while it is lent, because a dataset or a step may
// itself apply a transform.
thread_local std::unique_ptr<Runner> spare_runner;

}  // namespace

absl::Status Runner::Run(const SamplePlan& plan, SampleKey key,
                         const RunOptions& options) {
  if (plan_ != &plan) {
    plan_ = &plan;
    samples_.resize(plan.views.size());
    for (Sample& sample : samples_) sample.Bind(plan.layout, slot_);
  }
  if (samples_.size() > 1) ABSL_RETURN_IF_ERROR(DecodeWhole());
  const uint64_t seed = key.seed;
  const View* view = plan.views.data();
  for (Sample& sample : samples_) {
    absl::Status status = sample.Start(options.has_pixels);
    if (status.ok() && !sample.is_finished()) {
      if (!view->steps.empty()) {
        Canvas canvas(sample, options.trace);
        key.seed = view->SeedFor(seed);
        status = view->steps.Run(canvas, key);
      }
      const bool emits = plan.emitting_step != nullptr;
      if (status.ok() && emits) status = Measure(options);
      if (status.ok())
        status = sample.Finish(options.channels_last,
                               !view->steps.draws() && !emits);
    }
    if (!status.ok()) {
      return view->name.empty() || !absl::IsInvalidArgument(status)
                 ? status
                 : WithContext(status, "view " + Quoted(view->name));
    }
    ++view;
  }
  return absl::OkStatus();
}

absl::Status Runner::Measure(const RunOptions& options) {
  emit_options_ = {plan_->emitted_dtype, options.is_alone};
  absl::StatusOr<Emission> emission =
      plan_->emitter()->Measure(*samples_[0].images[0], emit_options_);
  if (!emission.ok()) return plan_->emitting_step->Named(emission.status());
  emission_ = *std::move(emission);
  return absl::OkStatus();
}

absl::Status Runner::Emit(const Tensor& place) {
  return plan_->emitter()->Write(*samples_[0].images[0], emit_options_,
                                 emission_, place);
}

// Views share one decode. Their crops would save little of it between them.
absl::Status Runner::DecodeWhole() {
  for (SlotEntry& entry : slot_.entries()) {
    if (entry.deferred == nullptr || entry.deferred->Layer(0)) continue;
    const SampleSpec spec = entry.view.spec;
    const Stopwatch stopwatch;
    const absl::StatusOr<SampleView> whole = entry.deferred->Decode(
        {0, 0, spec.dims[spec.rank - 2], spec.dims[spec.rank - 1]},
        slot_.scratch());
    decode_seconds_ += stopwatch.Seconds();
    ABSL_ASSIGN_OR_RETURN(entry.view, whole);
    if (spec.rank == 2)
      entry.view = {spec, whole->data, {whole->strides[1], whole->strides[2]}};
  }
  return absl::OkStatus();
}

void Runner::Clear() {
  plan_ = nullptr;
  for (Sample& sample : samples_) sample.annotations.Clear();
  slot_.Empty(0);
}

double Runner::TakeDecodeSeconds() {
  for (Sample& sample : samples_) {
    for (Plane& plane : sample.planes)
      decode_seconds_ += plane.TakeDecodeSeconds();
  }
  return std::exchange(decode_seconds_, 0);
}

LentRunner::LentRunner()
    : runner_(spare_runner != nullptr ? std::move(spare_runner)
                                      : std::make_unique<Runner>()) {}

LentRunner::~LentRunner() {
  runner_->Clear();
  spare_runner = std::move(runner_);
}

absl::Status NameSample(const absl::Status& status, const Dataset& dataset,
                        int64_t index) {
  return absl::IsInvalidArgument(status)
             ? WithContext(status, dataset.SampleName(index))
             : status;
}

absl::Status CheckShapes(const SamplePlan& plan, uint64_t seed) {
  if (std::ranges::any_of(plan.views, &StepList::hides_spec, &View::steps))
    return absl::OkStatus();
  const std::vector<FieldInfo>& fields = plan.layout.fields;
  Runner runner;
  runner.slot().Empty(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    Shape shape = fields[i].shape;
    // Any count of objects or of other entries will do.
    const size_t counts = plan.layout.is_image(i)  ? 0
                          : fields[i].has_pixels() ? shape.size() - 2
                                                   : shape.size();
    std::replace(shape.begin(), shape.begin() + counts, kVaries, int64_t{1});
    if (std::ranges::count(shape, kVaries) != 0) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(const SampleSpec spec,
                          SampleSpec::Of(fields[i].dtype, shape));
    runner.slot().field(i).Show({spec});
  }
  return runner.Run(plan, {seed}, {.has_pixels = false});
}

}  // namespace headrace::internal
