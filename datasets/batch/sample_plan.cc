#include "headrace/datasets/batch/sample_plan.h"

#include <algorithm>
#include <set>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/transforms/canvas/emitter.h"

namespace headrace {

uint64_t View::SeedFor(uint64_t seed) const {
  return name.empty() ? seed : Digest().Add(seed).Add(name).value();
}

namespace internal {
namespace {

// Mixing blends one image and one label. Text and plain arrays stay with their
// rows.
absl::Status CheckMixing(const DatasetInfo& info,
                         const std::vector<View>& views) {
  if (std::ranges::none_of(views, &StepList::mixes_samples, &View::steps))
    return absl::OkStatus();
  constexpr std::string_view kSteps = "a step that mixes samples ";
  if (views.size() > 1)
    return InvalidArgument(kSteps, "cannot serve views, which share a label");
  for (size_t i = 0; i < info.fields.size(); ++i) {
    const FieldInfo& field = info.fields[i];
    if (field.is_passive() || i == info.primary) continue;
    return InvalidArgument(kSteps, "such as mixup or cutmix cannot serve the ",
                           NameOf(field.role), " in the field ",
                           Quoted(field.name));
  }
  return info.label && info.fields[*info.label].role == Role::kArray
             ? absl::OkStatus()
             : InvalidArgument(kSteps, "needs a field named label");
}

absl::Status CheckViews(const DatasetInfo& info,
                        const std::vector<View>& views) {
  if (views.empty()) return InvalidArgument("the dict of views is empty");
  ABSL_RETURN_IF_ERROR(CheckMixing(info, views));
  if (!info.primary && (!views[0].name.empty() || !views[0].steps.empty()))
    return InvalidArgument("a transform needs an image, but no field is one");
  for (const View& view : views) {
    const absl::Status status = view.steps.Serves(info.fields);
    ABSL_RETURN_IF_ERROR(
        view.name.empty() ? status
                          : WithContext(status, "view " + Quoted(view.name)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SamplePlan> SamplePlan::Create(const DatasetInfo& info,
                                              std::vector<View> views) {
  ABSL_RETURN_IF_ERROR(CheckFields(info.fields));
  ABSL_RETURN_IF_ERROR(CheckViews(info, views));
  SamplePlan plan = {
      {info.fields, info.primary, info.dtype.value, !info.dtype.is_stated},
      std::move(views)};
  const auto add = [&](size_t view, size_t field) -> FieldInfo& {
    if (view == 0 && field == info.primary) plan.primary = plan.outputs.size();
    if (view == 0 && field == info.label) plan.label = plan.outputs.size();
    return plan.outputs.emplace_back(Output{info.fields[field], view, field})
        .info;
  };
  if (plan.views[0].name.empty()) {
    for (size_t field = 0; field < info.fields.size(); ++field) add(0, field);
    return plan;
  }

  const auto is_shared = [&](size_t field) {
    return field != info.primary && info.fields[field].is_passive();
  };
  for (size_t view = 0; view < plan.views.size(); ++view) {
    const std::string& name = plan.views[view].name;
    for (size_t field = 0; field < info.fields.size(); ++field) {
      if (is_shared(field)) continue;
      add(view, field).name =
          field == info.primary
              ? name
              : absl::StrCat(name, ".", info.fields[field].name);
    }
  }
  for (size_t field = 0; field < info.fields.size(); ++field) {
    if (is_shared(field)) add(0, field);
  }
  std::set<std::string> names;
  for (const Output& output : plan.outputs) {
    if (!names.insert(output.info.name).second)
      return InvalidArgument("two views or fields are named ",
                             Quoted(output.info.name));
  }
  return plan;
}

absl::StatusOr<SamplePlan> SamplePlan::ForImage(const StepList& steps,
                                                std::optional<DType> dtype) {
  const FieldInfo image = {"image", Role::kImage};
  ABSL_RETURN_IF_ERROR(steps.Serves({&image, 1}));
  return SamplePlan{{{image}, 0, dtype}, {{"", steps}}, {{image}}, 0};
}

absl::Status SamplePlan::Emit() {
  StepList steps = views[0].steps;
  std::shared_ptr<const Step> step = steps.TakeEmittingStep();
  if (step == nullptr) return absl::OkStatus();
  const bool is_lone =
      views.size() == 1 && primary &&
      std::ranges::all_of(outputs, [this](const Output& output) {
        return output.field == layout.primary || output.info.is_passive();
      });
  // An image that stays whole can go on as any other, with its masks and boxes.
  if (!is_lone && !step->emitter()->cuts()) return absl::OkStatus();
  if (!is_lone)
    return InvalidArgument(
        step->name(),
        " needs a sample of one image, with no views, masks or boxes");
  for (const Output& output : outputs) {
    const std::string& name = output.info.name;
    const auto& keys = step->emitter()->outputs().keys;
    const auto is_named = [&name](const auto& key) {
      return key.first == name;
    };
    if (output.field != layout.primary &&
        (name == "pixel_values" || std::ranges::any_of(keys, is_named)))
      return InvalidArgument("a field and an output are both named ",
                             Quoted(name));
  }
  views[0].steps = std::move(steps);
  emitting_step = std::move(step);
  emitted_dtype = std::exchange(layout.dtype, std::nullopt);
  if (std::exchange(layout.dtype_is_default, false) &&
      emitted_dtype == DType::kFloat32)
    emitted_dtype.reset();
  return absl::OkStatus();
}

absl::Status SamplePlan::RequireNoMixing() const {
  if (!views[0].steps.mixes_samples()) return absl::OkStatus();
  return InvalidArgument("a step that mixes samples needs a loader's batch");
}

}  // namespace internal

}  // namespace headrace
