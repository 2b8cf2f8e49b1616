#include "headrace/datasets/transforms/transform.h"

#include <memory>
#include <random>
#include <utility>

#include "absl/strings/str_join.h"
#include "datasets/transforms/nested_steps.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/batch/runner.h"
#include "headrace/kernels/simd/target.h"

namespace headrace {

using internal::SamplePlan;

absl::StatusOr<Transform> Transform::Parse(std::string_view text) {
  const absl::StatusOr<std::vector<Call>> calls = ParseCalls(text);
  if (!calls.ok()) return WithContext(calls.status(), "transform");
  Transform transform;
  for (const Call& call : *calls) {
    ABSL_ASSIGN_OR_RETURN(std::shared_ptr<const Step> step,
                          internal::MakeStep(call));
    ABSL_RETURN_IF_ERROR(transform.Append(std::move(step)));
  }
  return transform;
}

absl::StatusOr<std::vector<View>> ParseViews(const NamedTexts& texts) {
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

absl::StatusOr<Tensor> Transform::Apply(const Tensor& image,
                                        const SampleKey& key,
                                        std::optional<DType> dtype,
                                        std::optional<AxisOrder> layout) const {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_ASSIGN_OR_RETURN(const SampleView view,
                        internal::ImageView(image, layout));
  ABSL_ASSIGN_OR_RETURN(const SamplePlan plan,
                        SamplePlan::ForImage(*this, dtype));
  ABSL_RETURN_IF_ERROR(plan.RequireNoMixing());
  const internal::LentRunner runner;
  runner->slot().Empty(1);
  runner->slot().Show(view);
  ABSL_RETURN_IF_ERROR(runner->Run(plan, internal::CompleteKey(*this, key)));
  return runner->plane(plan.outputs[0]).Render();
}

absl::StatusOr<std::string> Transform::Resolve(
    Dims shape, const SampleKey& key, std::optional<AxisOrder> layout) const {
  ABSL_ASSIGN_OR_RETURN(const SampleView view,
                        internal::ImageView(DType::kUInt8, shape, {}, layout));
  ABSL_ASSIGN_OR_RETURN(const SamplePlan plan,
                        SamplePlan::ForImage(*this, std::nullopt));
  std::vector<std::string> plain;
  const internal::LentRunner runner;
  runner->slot().Empty(1);
  runner->slot().Show(view);
  ABSL_RETURN_IF_ERROR(
      runner->Run(plan, key, {.has_pixels = false, .trace = &plain}));
  return absl::StrJoin(plain, " | ");
}

SampleKey internal::CompleteKey(const Transform& transform, SampleKey key) {
  bool is_given = false;
  const auto complete = [&is_given](auto& member, auto unset) {
    is_given |= member != unset;
    if (member == unset) member = 0;
  };
  complete(key.seed, kNoKey.seed);
  complete(key.epoch, kNoKey.epoch);
  complete(key.index, kNoKey.index);
  complete(key.occurrence, kNoKey.occurrence);
  if (!is_given && transform.draws()) {
    // A generator kept between calls would repeat itself in forked children.
    std::random_device entropy;
    key.seed = std::uniform_int_distribution<uint64_t>()(entropy);
  }
  return key;
}

}  // namespace headrace
