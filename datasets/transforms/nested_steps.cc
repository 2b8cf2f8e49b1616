#include "datasets/transforms/nested_steps.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "headrace/core/digest.h"
#include "headrace/datasets/transforms/steps/random_box.h"
#include "headrace/datasets/transforms/transform.h"

namespace headrace {
namespace {

struct HeldSteps {
  struct Held {
    std::shared_ptr<const Step> step;
    // Of its name, and of how many of that name come before it. So another step
    // beside it does not change its draws.
    uint64_t key;
  };

  std::vector<Held> list;
};

}  // namespace

template <>
struct ParamTraits<HeldSteps> {
  static std::string TypeName() { return "list[step]"; }

  static absl::StatusOr<HeldSteps> FromValue(const Value& value) {
    HeldSteps steps;
    std::map<std::string, uint64_t> counts;
    ABSL_ASSIGN_OR_RETURN(const internal::HeldList list,
                          internal::ParseHeld(value));
    for (const auto& step : list) {
      const std::string name(step->name());
      steps.list.push_back(
          {step, Digest().Add(name).Add(counts[name]++).value()});
    }
    return steps;
  }

  static Value ToValue(const HeldSteps& field) {
    internal::HeldList list;
    for (const auto& held : field.list) list.push_back(held.step);
    return internal::PrintHeld(list);
  }
};

namespace internal {

absl::StatusOr<HeldList> ParseHeld(const Value& value) {
  HeldList steps;
  ABSL_RETURN_IF_ERROR(
      ForEachItem(value, [&](const Value& item) -> absl::Status {
        const auto* call = item.get<Call>();
        if (call == nullptr) return WrongType("a step, such as invert()", item);
        ABSL_ASSIGN_OR_RETURN(steps.emplace_back(), MakeStep(*call));
        return absl::OkStatus();
      }));
  return steps;
}

Value PrintHeld(const HeldList& steps) {
  Value::List calls;
  for (const auto& step : steps)
    calls.emplace_back(Call{std::string(step->name()), step->ToArgs()});
  return calls;
}

namespace {

// A way to choose among held steps calls this with the position of each to run.
using RunHeld = absl::FunctionRef<absl::Status(size_t)>;

absl::Status RunAll(size_t count, RunHeld run) {
  for (size_t i = 0; i < count; ++i) ABSL_RETURN_IF_ERROR(run(i));
  return absl::OkStatus();
}

struct Holder {
  static constexpr bool kDraws = true;

  HeldSteps steps;

  void Declare(ParamList& list) {
    list.Required("transforms", steps, "The steps.");
  }
  absl::Status Check() const { return absl::OkStatus(); }
};

struct Compose : Holder {
  static constexpr bool kDraws = false;
  static constexpr AsciiText kName = "compose";
  static constexpr AsciiText kSummary = "Applies steps in order, as one.";

  absl::Status Choose(RandomStream& /*random*/, RunHeld run) const {
    return RunAll(steps.list.size(), run);
  }
};

struct RandomApply : Holder {
  static constexpr AsciiText kName = "random_apply";
  static constexpr AsciiText kSummary =
      "Applies all its steps or none, by chance.";

  double p = 0.5;

  void Declare(ParamList& list) {
    Holder::Declare(list);
    list.Optional("p", p, "The chance that they are applied.").Between(0, 1);
  }

  absl::Status Choose(RandomStream& random, RunHeld run) const {
    return RunAll(random.Chance(p) ? steps.list.size() : 0, run);
  }
};

struct RandomChoice : Holder {
  static constexpr AsciiText kName = "random_choice";
  static constexpr AsciiText kSummary = "Applies one of its steps.";

  std::optional<std::vector<double>> p;

  void Declare(ParamList& list) {
    Holder::Declare(list);
    list.Optional("p", p, "A weight for each. None means equal ones.")
        .Between(0, 1e100);
  }

  absl::Status Check() const {
    if (steps.list.empty()) return InvalidArgument("transforms is empty");
    if (!p || (p->size() == steps.list.size() && std::ranges::max(*p) > 0))
      return absl::OkStatus();
    return InvalidArgument("p must have ", steps.list.size(),
                           " weights, not all 0");
  }

  absl::Status Choose(RandomStream& random, RunHeld run) const {
    return run(p ? steps::DrawWeighted(*p, random)
                 : random.Below(steps.list.size()));
  }
};

struct RandomOrder : Holder {
  static constexpr AsciiText kName = "random_order";
  static constexpr AsciiText kSummary = "Applies its steps in random order.";

  absl::Status Choose(RandomStream& random, RunHeld run) const {
    SmallList<size_t> order(steps.list.size());
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = order.size(); i > 1; --i)
      std::swap(order[i - 1], order[random.Below(i)]);
    return RunAll(order.size(), [&](size_t i) { return run(order[i]); });
  }
};

// It is random even if all its steps are plain, so that a random one can be
// added without changing the draws of those after it.
template <class Way>
class NestingStep final : public Step {
 public:
  static StepType Type() {
    return {Way::kName.view(), Way::kSummary.view(), StepKind::kRandom,
            DescribeParams<Way>, Make};
  }

  bool draws() const override { return Way::kDraws || Any(&Step::draws); }
  bool hides_spec() const override { return Any(&Step::hides_spec); }
  Args ToArgs() const override { return ParamsToArgs(way_); }

  absl::Status Serves(absl::Span<const FieldInfo> fields) const override {
    for (const auto& [step, key] : way_.steps.list)
      ABSL_RETURN_IF_ERROR(step->Named(step->Serves(fields)));
    return absl::OkStatus();
  }

  absl::Status Run(Canvas& canvas, RandomStream& random) const override {
    return Visit(random, [&](const Step& step, RandomStream& own) {
      return step.Run(canvas, own);
    });
  }
  absl::Status Mix(MixedBatch& batch, RandomStream& random) const override {
    return Visit(random, [&](const Step& step, RandomStream& own) {
      return step.Mix(batch, own);
    });
  }

 private:
  NestingStep(Way way, StepKind kind)
      : Step(Way::kName.view(), kind), way_(std::move(way)) {}

  static absl::StatusOr<std::shared_ptr<const Step>> Make(const Args& args) {
    ABSL_ASSIGN_OR_RETURN(Way way, ParseParams<Way>(args));
    ABSL_RETURN_IF_ERROR(way.Check());
    const auto mixing =
        std::ranges::count_if(way.steps.list, [](const auto& held) {
          return held.step->kind() == StepKind::kMixing;
        });
    if (mixing != 0 && mixing != std::ssize(way.steps.list))
      return InvalidArgument(
          "its steps must all work on whole batches, or none of them");
    return std::shared_ptr<const Step>(new NestingStep(
        std::move(way), mixing != 0 ? StepKind::kMixing : StepKind::kRandom));
  }

  bool Any(bool (Step::*is_so)() const) const {
    return std::ranges::any_of(way_.steps.list, [is_so](const auto& held) {
      return (*held.step.*is_so)();
    });
  }

  absl::Status Visit(
      RandomStream& random,
      absl::FunctionRef<absl::Status(const Step&, RandomStream&)> run) const {
    const RandomStream parent = random;
    return way_.Choose(random, [&](size_t position) {
      const auto& [step, key] = way_.steps.list[position];
      RandomStream own = parent.Fork({key});
      return step->Named(run(*step, own));
    });
  }

  const Way way_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Step>> MakeStep(const Call& call) {
  ABSL_ASSIGN_OR_RETURN(const StepType* type, Steps().Find(call.name));
  absl::StatusOr<std::shared_ptr<const Step>> step = type->make(call.args);
  return step.ok() ? step : WithContext(step.status(), call.name);
}

std::vector<StepType> NestingSteps() {
  return {NestingStep<Compose>::Type(), NestingStep<RandomApply>::Type(),
          NestingStep<RandomChoice>::Type(), NestingStep<RandomOrder>::Type()};
}

}  // namespace internal
}  // namespace headrace
