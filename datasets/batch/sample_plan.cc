#include "headrace/datasets/batch/sample_plan.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "headrace/core/digest.h"

namespace headrace::internal {
namespace {

// Mixing blends one image and one label. Text and plain arrays stay with their
// rows.
absl::Status CheckMixing(const DatasetInfo& info,
                         const std::vector<SamplePlan::View>& views) {
  if (std::ranges::none_of(views, &Transform::mixes_samples,
                           &SamplePlan::View::transform))
    return absl::OkStatus();
  constexpr std::string_view kSteps = "a step that mixes samples ";
  if (views.size() > 1)
    return InvalidArgument(kSteps, "cannot serve views, which share a label");
  bool has_image = false, has_label = info.fields.empty();
  for (const FieldInfo& field : info.fields) {
    has_label |= field.is_label() && field.role == Role::kArray;
    if (field.is_passive() ||
        (field.role == Role::kImage && !std::exchange(has_image, true)))
      continue;
    return InvalidArgument(kSteps, "such as mixup or cutmix cannot serve the ",
                           NameOf(field.role), " in the field ",
                           Quoted(field.name));
  }
  return has_label ? absl::OkStatus()
                   : InvalidArgument(kSteps, "needs a field named label");
}

}  // namespace

FieldInfo DataField(const DatasetInfo& info) {
  const size_t rank = info.sample_shape.size();
  return {"data", rank == 2 || rank == 3 ? Role::kImage : Role::kArray,
          info.sample_dtype, info.sample_shape};
}

FieldInfo LabelField(const DatasetInfo& info) {
  return {"labels", Role::kArray, info.label_dtype, info.label_shape};
}

uint64_t SamplePlan::View::SeedFor(uint64_t seed) const {
  return name.empty() ? seed : Digest().Add(seed).Add(name).value();
}

absl::StatusOr<std::vector<SamplePlan::View>> SamplePlan::ParseViews(
    const NamedTexts& texts) {
  if (texts.empty()) return InvalidArgument("the dict of views is empty");
  std::vector<View> views;
  for (const auto& [name, text] : texts) {
    if (name.empty()) return InvalidArgument("a view has no name");
    absl::StatusOr<Transform> transform = Transform::Parse(text);
    if (!transform.ok())
      return WithContext(transform.status(), "view " + Quoted(name));
    views.push_back({name, *std::move(transform)});
  }
  return views;
}

absl::StatusOr<SamplePlan> SamplePlan::Create(const DatasetInfo& info,
                                              std::vector<View> views) {
  ABSL_RETURN_IF_ERROR(CheckFields(info.fields));
  ABSL_RETURN_IF_ERROR(CheckMixing(info, views));
  const bool is_pair = info.fields.empty();
  const std::vector<FieldInfo> fields =
      is_pair ? std::vector{DataField(info)} : info.fields;
  const size_t image =
      is_pair ? 0
              : std::ranges::find(fields, Role::kImage, &FieldInfo::role) -
                    fields.begin();
  const bool has_views = !views[0].name.empty();
  if (image == fields.size() &&
      (has_views || !views[0].transform.ToString().empty()))
    return InvalidArgument("a transform needs an image, but no field is one");

  SamplePlan plan;
  for (size_t view = 0; view < views.size(); ++view) {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (has_views && i != image && fields[i].is_passive()) continue;
      if (view == 0 && i == image) plan.first_image_ = plan.outputs_.size();
      FieldInfo& output =
          plan.outputs_.emplace_back(Output{fields[i], view, i}).info;
      if (!has_views) continue;
      output.name = i == image
                        ? views[view].name
                        : absl::StrCat(views[view].name, ".", output.name);
    }
  }
  for (size_t i = 0; has_views && i < fields.size(); ++i) {
    if (i != image && fields[i].is_passive())
      plan.outputs_.push_back({fields[i], 0, i});
  }
  if (image == fields.size()) plan.first_image_ = plan.outputs_.size();

  std::set<std::string> names;
  if (is_pair) names.insert(LabelField(info).name);
  for (const Output& output : plan.outputs_) {
    if (!names.insert(output.info.name).second)
      return InvalidArgument("two views or fields are named ",
                             Quoted(output.info.name));
  }
  plan.views_ = std::move(views);
  return plan;
}

}  // namespace headrace::internal
