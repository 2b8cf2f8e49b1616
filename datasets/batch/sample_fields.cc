#include "headrace/datasets/batch/sample_fields.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/batch/runner.h"
#include "headrace/kernels/simd/target.h"

namespace headrace {
namespace {

using internal::LentRunner;
using internal::SamplePlan;

absl::StatusOr<std::vector<FieldValue>> Run(const Dataset& dataset,
                                            const SampleKey& key,
                                            std::vector<View> views,
                                            std::vector<std::string>* trace) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_RETURN_IF_ERROR(dataset.CheckIndex(key.index));
  ABSL_ASSIGN_OR_RETURN(SamplePlan plan,
                        SamplePlan::Create(dataset.info(), std::move(views)));
  if (trace == nullptr) ABSL_RETURN_IF_ERROR(plan.RequireNoMixing());
  const LentRunner runner;
  ABSL_RETURN_IF_ERROR(dataset.Load(key.index, runner->slot()));
  ABSL_RETURN_IF_ERROR(internal::NameSample(
      runner->Run(plan, key, {.trace = trace}), dataset, key.index));
  std::vector<FieldValue> values;
  values.reserve(plan.outputs.size());
  for (SamplePlan::Output& output : plan.outputs) {
    FieldValue& value = values.emplace_back(FieldValue{std::move(output.info)});
    if (value.info.role == Role::kText) {
      value.texts = std::move(runner->slot().entries()[output.field].texts);
      continue;
    }
    value.info.format =
        runner->result(output).annotations.FormatOf(runner->plane(output));
    ABSL_ASSIGN_OR_RETURN(value.tensor, runner->plane(output).Render());
  }
  return values;
}

}  // namespace

absl::StatusOr<std::vector<FieldValue>> GetFields(const Dataset& dataset,
                                                  const SampleKey& key,
                                                  const StepList& steps) {
  return Run(dataset, key, {{"", steps}}, nullptr);
}

absl::StatusOr<std::vector<FieldValue>> GetViews(const Dataset& dataset,
                                                 const SampleKey& key,
                                                 std::vector<View> views) {
  return Run(dataset, key, std::move(views), nullptr);
}

absl::StatusOr<std::string> ResolveSteps(const Dataset& dataset,
                                         const SampleKey& key,
                                         const StepList& steps) {
  std::vector<std::string> plain;
  ABSL_RETURN_IF_ERROR(Run(dataset, key, {{"", steps}}, &plain).status());
  return absl::StrJoin(plain, " | ");
}

absl::StatusOr<std::vector<FieldValue>> ReadAllOfField(const Dataset& dataset,
                                                       size_t field) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  const std::vector<FieldInfo>& fields = dataset.info().fields;
  if (field >= fields.size())
    return InvalidArgument("the dataset has no field ", field);
  SampleSlot slot;
  internal::Plane stored;
  std::vector<FieldValue> values;
  for (int64_t index = 0; index < dataset.size(); ++index) {
    ABSL_RETURN_IF_ERROR(internal::InterruptScope::Check());
    slot.Empty(fields.size());
    ABSL_RETURN_IF_ERROR(dataset.ReadField(index, field, slot));
    SlotEntry& entry = slot.entries()[field];
    FieldValue& value = values.emplace_back(
        FieldValue{fields[field], {}, std::move(entry.texts)});
    if (value.info.role == Role::kText) continue;
    ABSL_RETURN_IF_ERROR(
        stored.Start({entry.view, entry.deferred.get(), &slot.scratch()}));
    ABSL_ASSIGN_OR_RETURN(value.tensor, stored.Render());
  }
  return values;
}

}  // namespace headrace
