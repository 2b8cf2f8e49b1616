#include "headrace/datasets/batch/runner.h"

#include <algorithm>
#include <utility>

#include "headrace/core/stopwatch.h"

namespace headrace::internal {

absl::Status Runner::RunSteps(const DatasetInfo& info, const SamplePlan& plan,
                              SampleKey key, bool channels_last,
                              bool has_pixels,
                              std::vector<std::string>* trace) {
  const uint64_t seed = key.seed;
  kept_ = nullptr;
  canvases_.resize(plan.views().size());
  for (size_t i = 0; i < canvases_.size(); ++i) {
    const SamplePlan::View& view = plan.views()[i];
    Canvas& canvas = canvases_[i];
    absl::Status status =
        canvas.Begin(slot_, info.fields, info.dtype.value, has_pixels, trace,
                     !info.dtype.is_stated);
    if (status.ok() && canvas.has_kept_work()) continue;
    key.seed = view.SeedFor(seed);
    if (status.ok()) status = view.transform.Run(canvas, key);
    if (status.ok()) status = canvas.FinishImages(channels_last);
    if (!status.ok()) {
      return view.name.empty() || !absl::IsInvalidArgument(status)
                 ? status
                 : WithContext(status, "view " + Quoted(view.name));
    }
    if (!view.transform.draws()) canvas.KeepWork();
    if (canvases_.size() == 1 && canvas.has_kept_work()) kept_ = canvas.image_;
  }
  return absl::OkStatus();
}

// Views share one decode. Their crops would save little of it between them.
absl::Status Runner::DecodeWhole() {
  for (SlotEntry& entry : slot_.entries_) {
    if (entry.deferred == nullptr || entry.deferred->Layer(0)) continue;
    const SampleSpec spec = entry.view.spec;
    const Stopwatch stopwatch;
    const absl::StatusOr<SampleView> whole = entry.deferred->Decode(
        {0, 0, spec.dims[spec.rank - 2], spec.dims[spec.rank - 1]},
        slot_.scratch_);
    decode_seconds_ += stopwatch.Seconds();
    ABSL_ASSIGN_OR_RETURN(entry.view, whole);
    if (spec.rank == 2)
      entry.view = {spec, whole->data, {whole->strides[1], whole->strides[2]}};
  }
  return absl::OkStatus();
}

absl::Status Runner::RunAfresh(const Dataset& dataset, const SamplePlan& plan,
                               const SampleKey& key, bool channels_last,
                               std::vector<std::string>* trace) {
  if (plan.views().size() > 1) ABSL_RETURN_IF_ERROR(DecodeWhole());
  if (absl::Status status = RunSteps(dataset.info(), plan, key, channels_last,
                                     /*has_pixels=*/true, trace);
      !status.ok()) {
    return absl::IsInvalidArgument(status)
               ? WithContext(status, dataset.SampleName(key.index))
               : status;
  }
  for (const SamplePlan::Output& output : plan.outputs()) {
    if (output.info.role == Role::kText) continue;
    if (absl::Status status = plane(output).Decode(); !status.ok())
      return status;
  }
  return absl::OkStatus();
}

absl::Status Runner::Rehearse(const DatasetInfo& info, const SamplePlan& plan,
                              uint64_t seed) {
  const std::vector<FieldInfo> fields =
      info.fields.empty() ? std::vector{DataField(info)} : info.fields;
  slot_.Empty(fields.size());
  bool guessed = std::ranges::any_of(plan.views(), &Transform::hides_spec,
                                     &SamplePlan::View::transform);
  for (size_t i = 0; i < fields.size(); ++i) {
    // Large enough for any usual crop, and three channels or objects.
    constexpr int64_t kSide = 4096;
    Shape shape = fields[i].shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != kVaries) continue;
      shape[axis] =
          fields[i].has_pixels() && axis + 2 >= shape.size() ? kSide : 3;
      guessed |= fields[i].has_pixels() || info.fields.empty();
    }
    ABSL_ASSIGN_OR_RETURN(const SampleSpec spec,
                          SampleSpec::Of(fields[i].dtype, shape));
    slot_.field(i).Show({spec});
  }
  // A step that cannot serve a field may run only by chance, so several draws
  // are tried. Other errors count only if the first sample would have them.
  const int draws = info.fields.empty() ? 1 : 64;
  for (int draw = 0; draw < draws; ++draw) {
    absl::Status status =
        RunSteps(info, plan, {seed, 0, draw}, /*channels_last=*/false,
                 /*has_pixels=*/false, nullptr);
    if (IsMarked(status, Mistake::kField) ||
        (!status.ok() && !guessed && draw == 0))
      return status;
  }
  return absl::OkStatus();
}

absl::StatusOr<FieldValue> Runner::ReadStored(const Dataset& dataset,
                                              int64_t index, size_t field) {
  slot_.Empty(dataset.info().fields.size());
  ABSL_RETURN_IF_ERROR(dataset.ReadField(index, field, slot_));
  SlotEntry& entry = slot_.entries_[field];
  FieldValue value = {dataset.info().fields[field], {}, std::move(entry.texts)};
  if (value.info.role == Role::kText) return value;
  Plane stored;
  ABSL_RETURN_IF_ERROR(
      stored.Start({entry.view, entry.deferred.get(), &slot_.scratch_}));
  ABSL_ASSIGN_OR_RETURN(value.tensor, stored.Render());
  return value;
}

void Runner::Clear() {
  for (Canvas& canvas : canvases_) canvas.Clear();
  slot_.Empty(0);
  slot_.fetched_.reset();
}

double Runner::TakeDecodeSeconds() {
  for (Canvas& canvas : canvases_)
    decode_seconds_ += canvas.TakeDecodeSeconds();
  return std::exchange(decode_seconds_, 0);
}

}  // namespace headrace::internal
