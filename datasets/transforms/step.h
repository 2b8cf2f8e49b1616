// A step is a struct with a name, a summary, declared parameters, and one of
// three methods, which gives its kind:
//
//   plain   absl::Status Apply(Canvas&) const;
//   random  absl::Status Resolve(Canvas&, RandomStream&) const;
//   mixing  absl::Status Mix(MixedBatch&, RandomStream&) const;
//
// What a plain step does follows from its parameters and the canvas alone, so a
// loader may reuse what it recorded. A random step draws, then calls
// canvas.Apply() with plain steps. Any step may add `absl::Status Check()
// const`, which runs once, when the text is parsed. Steps that hold steps or
// make a model's inputs are built in: see nested_steps.h.
//
// A step serves fields of every role, unless it declares otherwise. A loader
// then refuses it at once:
//
//   // It moves pixels through Canvas::Rewrite, so it serves only images.
//   static constexpr bool kMovesPixels = true;
//
//   // It has any other limit or need.
//   absl::Status Serves(absl::Span<const FieldInfo> fields) const;
//
//   struct TopHalf {
//     static constexpr AsciiText kName = "top_half";
//     static constexpr AsciiText kSummary = "Keeps the upper half.";
//     absl::Status Apply(Canvas& canvas) const {
//       return canvas.Crop({0, 0, canvas.height() / 2, canvas.width()});
//     }
//   };
//   ABSL_RETURN_IF_ERROR(Steps().Add(MakeStepType<TopHalf>()));

#ifndef HEADRACE_DATASETS_TRANSFORMS_STEP_H_
#define HEADRACE_DATASETS_TRANSFORMS_STEP_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "headrace/core/params.h"
#include "headrace/core/random.h"
#include "headrace/datasets/transforms/canvas/canvas.h"
#include "headrace/datasets/transforms/canvas/step_list.h"

namespace headrace {

// A list parameter that a random step can copy for each sample, with no
// allocation.
template <class T>
using SmallList = absl::InlinedVector<T, 6>;

template <class T>
struct ParamTraits<SmallList<T>> {
  using Vector = ParamTraits<std::vector<T>>;
  static std::string TypeName() { return Vector::TypeName(); }
  static absl::StatusOr<SmallList<T>> FromValue(const Value& value) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<T> items, Vector::FromValue(value));
    return SmallList<T>(items.begin(), items.end());
  }
  static Value ToValue(const SmallList<T>& field) {
    return field.size() == 1 ? ParamTraits<T>::ToValue(field[0])
                             : Vector::ToValue({field.begin(), field.end()});
  }
};

struct StepType {
  std::string_view name;
  std::string_view summary;
  StepKind kind;
  std::vector<ParamDoc> (*describe_params)();
  std::function<absl::StatusOr<std::shared_ptr<const Step>>(const Args&)> make;
};

namespace internal {

template <class S>
class TypedStep final : public Step {
 public:
  static constexpr StepKind kKind = requires { &S::Mix; } ? StepKind::kMixing
                                    : requires { &S::Resolve; }
                                        ? StepKind::kRandom
                                        : StepKind::kPlain;

  explicit TypedStep(S step)
      : Step(S::kName.view(), kKind), step_(std::move(step)) {}

  static absl::StatusOr<std::shared_ptr<const Step>> Make(const Args& args) {
    absl::StatusOr<S> step = ParseParams<S>(args);
    if (!step.ok()) return step.status();
    if constexpr (requires { step->Check(); }) {
      if (absl::Status status = step->Check(); !status.ok()) return status;
    }
    return std::shared_ptr<const Step>(new TypedStep(*std::move(step)));
  }

  const Emitter* emitter() const override {
    if constexpr (std::is_convertible_v<const S*, const Emitter*>)
      return &step_;
    return nullptr;
  }

  Args ToArgs() const override { return ParamsToArgs(step_); }

  absl::Status Serves(
      [[maybe_unused]] absl::Span<const FieldInfo> fields) const override {
    if constexpr (requires { step_.Serves(fields); })
      return step_.Serves(fields);
    if constexpr (requires { requires S::kMovesPixels; })
      return ServesOnlyImages(fields);
    return absl::OkStatus();
  }

  absl::Status Run([[maybe_unused]] Canvas& canvas,
                   [[maybe_unused]] RandomStream& random) const override {
    if constexpr (kKind == StepKind::kPlain) return canvas.Apply(step_);
    if constexpr (kKind == StepKind::kRandom)
      return step_.Resolve(canvas, random);
    return absl::OkStatus();
  }

  absl::Status Mix([[maybe_unused]] MixedBatch& batch,
                   [[maybe_unused]] RandomStream& random) const override {
    if constexpr (kKind == StepKind::kMixing) return step_.Mix(batch, random);
    return absl::OkStatus();
  }

 private:
  const S step_;
};

}  // namespace internal

template <class S>
StepType MakeStepType() {
  using Typed = internal::TypedStep<S>;
  return {S::kName.view(), S::kSummary.view(), Typed::kKind, DescribeParams<S>,
          Typed::Make};
}

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_STEP_H_
