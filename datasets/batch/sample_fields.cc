#include "headrace/datasets/batch/sample_fields.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/batch/runner.h"
#include "headrace/kernels/simd/target.h"

namespace headrace {
namespace {

using internal::Runner;
using internal::SamplePlan;

absl::StatusOr<FieldValue> Take(Runner& runner,
                                const SamplePlan::Output& output) {
  FieldValue value = {output.info};
  if (output.info.role == Role::kText) {
    value.texts = std::move(runner.texts(output));
    return value;
  }
  value.info.format = runner.format(output);
  ABSL_ASSIGN_OR_RETURN(value.tensor, runner.plane(output).Render());
  return value;
}

absl::StatusOr<std::vector<FieldValue>> Run(const Dataset& dataset,
                                            const SampleKey& key,
                                            std::vector<SamplePlan::View> views,
                                            std::vector<std::string>* trace) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  const DatasetInfo& info = dataset.info();
  ABSL_RETURN_IF_ERROR(dataset.CheckIndex(key.index));
  ABSL_ASSIGN_OR_RETURN(const SamplePlan plan,
                        SamplePlan::Create(info, std::move(views)));
  if (trace == nullptr && plan.views()[0].transform.mixes_samples())
    return InvalidArgument("a step that mixes samples needs a loader's batch");
  const SerialScope serial;
  Runner runner;
  ABSL_RETURN_IF_ERROR(runner.Load(dataset, key.index));
  ABSL_RETURN_IF_ERROR(
      runner.Run(dataset, plan, key, /*channels_last=*/false, trace));
  std::vector<FieldValue> values;
  for (const SamplePlan::Output& output : plan.outputs()) {
    ABSL_ASSIGN_OR_RETURN(values.emplace_back(), Take(runner, output));
  }
  if (!info.fields.empty()) return values;
  ABSL_ASSIGN_OR_RETURN(Tensor label,
                        Tensor::Allocate(info.label_dtype, info.label_shape));
  dataset.ReadLabel(key.index, label.mutable_data());
  values.push_back({internal::LabelField(info), std::move(label)});
  return values;
}

}  // namespace

absl::StatusOr<std::vector<FieldValue>> GetFields(const Dataset& dataset,
                                                  const SampleKey& key,
                                                  const Transform& transform) {
  return Run(dataset, key, {{"", transform}}, nullptr);
}

absl::StatusOr<std::vector<FieldValue>> GetViews(const Dataset& dataset,
                                                 const SampleKey& key,
                                                 const NamedTexts& views) {
  ABSL_ASSIGN_OR_RETURN(auto parsed, SamplePlan::ParseViews(views));
  return Run(dataset, key, std::move(parsed), nullptr);
}

absl::StatusOr<std::string> ResolveSteps(const Dataset& dataset,
                                         const SampleKey& key,
                                         const Transform& transform) {
  std::vector<std::string> plain;
  ABSL_RETURN_IF_ERROR(Run(dataset, key, {{"", transform}}, &plain).status());
  return absl::StrJoin(plain, " | ");
}

absl::StatusOr<std::vector<FieldValue>> ReadAllOfField(const Dataset& dataset,
                                                       size_t field) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  if (field >= dataset.info().fields.size())
    return InvalidArgument("the dataset has no field ", field);
  Runner runner;
  std::vector<FieldValue> values;
  for (int64_t index = 0; index < dataset.size(); ++index) {
    ABSL_RETURN_IF_ERROR(internal::InterruptScope::Check());
    ABSL_ASSIGN_OR_RETURN(values.emplace_back(),
                          runner.ReadStored(dataset, index, field));
  }
  return values;
}

}  // namespace headrace
