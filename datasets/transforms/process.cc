#include "headrace/datasets/transforms/process.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "datasets/transforms/image_inputs.h"
#include "headrace/core/fork.h"
#include "headrace/core/try_parallel_for.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {

namespace {

using internal::Emission;
using internal::InputJoiner;
using internal::Join;
using internal::LentRunner;
using internal::SamplePlan;

absl::StatusOr<SamplePlan> EmittingPlan(const Transform& transform,
                                        const PreprocessOptions& options) {
  if (transform.hides_spec())
    return InvalidArgument(
        "process needs to know sizes first, which a Python step hides");
  ABSL_ASSIGN_OR_RETURN(SamplePlan plan,
                        internal::PlanFor(transform, options, options.dtype));
  ABSL_RETURN_IF_ERROR(plan.Emit());
  if (plan.emitting_step != nullptr) return plan;
  const auto& whole = internal::MakeOnce([] {
    return Transform::Parse("outputs()")
        .value_or(Transform())
        .TakeEmittingStep();
  });
  if (whole == nullptr)
    return InvalidArgument("a step of the program's hides outputs()");
  ABSL_RETURN_IF_ERROR(plan.views[0].steps.Append(whole));
  ABSL_RETURN_IF_ERROR(plan.Emit());
  return plan;
}

// The group of each input.
absl::StatusOr<std::vector<size_t>> GroupsOf(std::vector<int64_t>& groups,
                                             int64_t inputs, Join join) {
  const bool is_grouped = IsGrouped(join);
  if (groups.empty())
    groups.assign(is_grouped ? 1 : inputs, is_grouped ? inputs : 1);
  // The other joins have no place for a group without images.
  if (!is_grouped) std::erase(groups, 0);
  std::vector<size_t> of_input;
  for (size_t group = 0; group < groups.size(); ++group) {
    if (groups[group] < 0 || groups[group] > inputs - std::ssize(of_input))
      break;
    of_input.insert(of_input.end(), groups[group], group);
    if (group + 1 == groups.size() && std::ssize(of_input) == inputs)
      return of_input;
  }
  return InvalidArgument("groups must add up to the ", inputs, " inputs");
}

// One call of Process(). It measures each input from its header, lays the batch
// out, and then decodes.
class Processing {
 public:
  Processing(const SamplePlan& plan, absl::Span<const ImageInput> inputs,
             const PreprocessOptions& options, const SampleKey& key)
      : plan_(plan),
        inputs_(inputs),
        options_(options),
        key_(key),
        files_(inputs.size()),
        emissions_(inputs.size()),
        statuses_(inputs.size()) {}

  absl::StatusOr<ModelInputs> Run(const ProcessOptions& how) && {
    groups_ = how.groups;
    ABSL_ASSIGN_OR_RETURN(group_of_, GroupsOf(groups_, std::ssize(inputs_),
                                              plan_.emitter()->outputs().join));
    std::vector<int64_t> good(inputs_.size());
    std::iota(good.begin(), good.end(), 0);
    ABSL_RETURN_IF_ERROR(
        ForEach(good, [this](int64_t i, int64_t) { return Measure(i); }));
    const auto has_failed = [this](int64_t i) { return !statuses_[i].ok(); };
    ModelInputs result;
    // A file that turns out damaged leaves a gap, so the others are done again.
    for (bool is_done = false; !is_done;) {
      is_done = std::erase_if(good, has_failed) > 0 && !how.tolerate_failures;
      result.outputs.clear();
      if (is_done || good.empty()) break;
      ABSL_ASSIGN_OR_RETURN(result.outputs, Write(good, how));
      is_done = std::ranges::none_of(good, has_failed);
    }
    const absl::Status errors = internal::JoinErrors(statuses_);
    if (!how.tolerate_failures) ABSL_RETURN_IF_ERROR(errors);
    result.statuses = std::move(statuses_);
    return result;
  }

 private:
  // Keeps the status of `work(input, its position in chosen)`.
  template <class Work>
  absl::Status ForEach(const std::vector<int64_t>& chosen, const Work& work) {
    return TryParallelFor(std::ssize(chosen), 1,
                          [&](int64_t begin, int64_t end) {
                            for (int64_t at = begin; at < end; ++at)
                              statuses_[chosen[at]] = work(chosen[at], at);
                            return absl::OkStatus();
                          });
  }

  absl::Status RunOn(int64_t i, bool has_pixels,
                     internal::Runner& runner) const {
    const auto* named = std::get_if<ImagePath>(&inputs_[i]);
    const absl::Status status = internal::RunOn(
        named != nullptr ? ImageBytes{AsText(files_[i])} : inputs_[i], plan_,
        options_, {key_.seed, key_.epoch, key_.index + i, key_.occurrence},
        runner,
        {.has_pixels = has_pixels, .is_alone = groups_[group_of_[i]] == 1});
    return named == nullptr
               ? status
               : WithContext(status, Printable(Redacted(named->path)));
  }

  absl::Status Measure(int64_t i) {
    if (const auto* named = std::get_if<ImagePath>(&inputs_[i])) {
      ABSL_ASSIGN_OR_RETURN(files_[i], internal::ReadFileOrUrl(named->path));
    }
    const LentRunner runner;
    ABSL_RETURN_IF_ERROR(RunOn(i, /*has_pixels=*/false, *runner));
    emissions_[i] = runner->emission();
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<ModelInput>> Write(
      const std::vector<int64_t>& good, const ProcessOptions& how) {
    std::vector<Emission> emissions;
    std::vector<int64_t> groups(groups_.size());
    for (const int64_t i : good) {
      emissions.push_back(emissions_[i]);
      ++groups[group_of_[i]];
    }
    if (!IsGrouped(plan_.emitter()->outputs().join)) std::erase(groups, 0);
    ABSL_ASSIGN_OR_RETURN(
        InputJoiner joiner,
        InputJoiner::Create(*plan_.emitter(), std::move(emissions),
                            std::move(groups)));
    if (how.only_shapes) {
      ABSL_RETURN_IF_ERROR(joiner.WriteCounts());
      return std::move(joiner).Take();
    }
    ABSL_RETURN_IF_ERROR(joiner.Allocate(how.pixel_memory));
    ABSL_RETURN_IF_ERROR(
        ForEach(good, [&](int64_t i, int64_t at) -> absl::Status {
          const LentRunner runner;
          ABSL_RETURN_IF_ERROR(RunOn(i, /*has_pixels=*/true, *runner));
          if (runner->emission() != emissions_[i])
            return DataLoss("the image has changed during the call");
          return runner->Emit(joiner.PlaceOf(at));
        }));
    return std::move(joiner).Take();
  }

  const SamplePlan& plan_;
  const absl::Span<const ImageInput> inputs_;
  const PreprocessOptions& options_;
  const SampleKey key_;
  std::vector<int64_t> groups_;
  std::vector<size_t> group_of_;
  std::vector<Tensor> files_;  // Of the inputs that are paths.
  std::vector<Emission> emissions_;
  std::vector<absl::Status> statuses_;
};

}  // namespace

const ModelInput* ModelInputs::Find(std::string_view name) const {
  const auto found = std::ranges::find(outputs, name, &ModelInput::name);
  return found == outputs.end() ? nullptr : &*found;
}

absl::StatusOr<ModelInputs> Process(const Transform& transform,
                                    absl::Span<const ImageInput> inputs,
                                    const PreprocessOptions& options,
                                    const ProcessOptions& how) {
  if (inputs.empty())
    return InvalidArgument("a batch needs at least one input");
  ABSL_ASSIGN_OR_RETURN(const SamplePlan plan,
                        EmittingPlan(transform, options));
  return Processing(plan, inputs, options,
                    internal::CompleteKey(transform, options.key))
      .Run(how);
}

absl::StatusOr<ModelInputs> ProcessShapes(const Transform& transform,
                                          int64_t height, int64_t width) {
  constexpr int64_t kLongest = 1 << 24;
  if (std::min(height, width) < 1 || std::max(height, width) > kLongest)
    return InvalidArgument("a side has 1 to ", kLongest, " pixels");
  ABSL_ASSIGN_OR_RETURN(const SamplePlan plan, EmittingPlan(transform, {}));
  const LentRunner runner;
  runner->slot().Empty(1);
  runner->slot().Show({SampleSpec::Image(DType::kUInt8, 3, height, width)});
  ABSL_RETURN_IF_ERROR(runner->Run(plan, {}, {.has_pixels = false}));
  ABSL_ASSIGN_OR_RETURN(
      InputJoiner joiner,
      InputJoiner::Create(*plan.emitter(), {runner->emission()}, {1}));
  ABSL_RETURN_IF_ERROR(joiner.WriteCounts());
  return ModelInputs{std::move(joiner).Take(), {absl::OkStatus()}};
}

}  // namespace headrace
