// Steps that are Python functions: `headrace.step`.

#include <algorithm>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "headrace/datasets/transforms/transform.h"
#include "headrace/kernels/transpose/copy.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/callback.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/gil.h"
#include "headrace/tools/python/bindings/values.h"

namespace headrace::python {
namespace {

// Given this, the step draws nothing, so its resolved text repeats it.
constexpr std::string_view kSeedName = "rng";

class PythonStep final : public Step {
 public:
  // `function(image, seed)` has the other arguments bound.
  PythonStep(std::string_view name, Args args, std::optional<uint64_t> seed,
             nb::handle function, bool moves_pixels)
      : Step(name, seed ? StepKind::kPlain : StepKind::kRandom),
        args_(std::move(args)),
        seed_(seed),
        function_(function),
        moves_pixels_(moves_pixels) {}

  bool hides_spec() const override { return true; }
  Args ToArgs() const override { return seed_ ? WithSeed(*seed_) : args_; }

  absl::Status Serves(absl::Span<const FieldInfo> fields) const override {
    return moves_pixels_ ? ServesOnlyImages(fields) : absl::OkStatus();
  }

  absl::Status Run(Canvas& canvas, RandomStream& random) const override {
    const uint64_t seed = seed_ ? *seed_ : random.Bits();
    return canvas.Apply([&] { return Apply(canvas, seed); }, moves_pixels_,
                        [&] { return FormatCall(name(), WithSeed(seed)); });
  }

  absl::Status Mix(MixedBatch& /*batch*/,
                   RandomStream& /*random*/) const override {
    return absl::OkStatus();
  }

 private:
  Args WithSeed(uint64_t seed) const {
    Args args = args_;
    args.emplace_back(kSeedName, seed);
    return args;
  }

  absl::Status Apply(Canvas& canvas, uint64_t seed) const {
    ABSL_ASSIGN_OR_RETURN(SampleView view, canvas.Pixels());
    if (!canvas.has_pixels()) return canvas.Replace(view);
    // The function may change its image, or keep it.
    ABSL_ASSIGN_OR_RETURN(const Tensor image,
                          Tensor::Allocate(view.spec.dtype, view.spec.shape()));
    CopyToRowMajor(view.AsTensor(), image.mutable_data());
    ABSL_RETURN_IF_ERROR(function_.Call(
        [&] { return nb::make_tuple(ToNumpy(image), seed); },
        [&](nb::handle result) -> absl::Status {
          ABSL_ASSIGN_OR_RETURN(view, CopyToScratch(result, canvas.scratch()));
          return absl::OkStatus();
        }));
    return canvas.Replace(view);
  }

  const Args args_;
  const std::optional<uint64_t> seed_;
  const Callback function_;
  const bool moves_pixels_;
};

// `bind(keywords)` gives the function, all its keywords and whether it moves
// pixels.
absl::StatusOr<std::shared_ptr<const Step>> Make(std::string_view name,
                                                 const Callback& bind,
                                                 Args args) {
  std::optional<uint64_t> seed;
  if (const auto given =
          std::ranges::find(args, kSeedName, &Args::value_type::first);
      given != args.end()) {
    ABSL_ASSIGN_OR_RETURN(seed,
                          ParamTraits<uint64_t>::FromValue(given->second));
    args.erase(given);
  }
  std::shared_ptr<const Step> step;
  ABSL_RETURN_IF_ERROR(bind.Call(
      [&] {
        nb::list keywords;
        for (const auto& [key, value] : args) {
          if (value.get<headrace::Call>() != nullptr)
            RaiseArgumentError(key + ": a step is no value here");
          keywords.append(nb::make_tuple(FromText(key), FromValue(value)));
        }
        return nb::make_tuple(keywords);
      },
      [&](nb::handle bound) {
        step = std::make_shared<PythonStep>(
            name, python::ToArgs(nb::borrow<nb::dict>(nb::object(bound[1]))),
            seed, nb::object(bound[0]), nb::cast<bool>(bound[2]));
        return absl::OkStatus();
      }));
  return step;
}

void AddStep(nb::handle name, nb::handle summary, nb::handle bind) {
  // A registry's entries last for ever, and so must their texts.
  static auto& texts = *new std::forward_list<std::string>();
  const std::string_view kept_name = texts.emplace_front(ToText(name));
  Check(Steps().Add(
      {.name = kept_name,
       .summary = texts.emplace_front(ToText(summary)),
       .kind = StepKind::kRandom,
       .describe_params = [] { return std::vector<ParamDoc>(); },
       .make =
           [kept_name, callback = Callback(bind)](const Args& args) {
             return Make(kept_name, callback, args);
           }}));
}

}  // namespace

absl::StatusOr<SampleView> CopyToScratch(nb::handle array, Scratch& scratch) {
  const BorrowedTensor borrowed = Borrow(array, "the result");
  ABSL_ASSIGN_OR_RETURN(
      const SampleSpec spec,
      SampleSpec::Of(borrowed.tensor.dtype(), borrowed.tensor.shape()));
  ABSL_ASSIGN_OR_RETURN(std::byte * copy, scratch.Allocate(spec.byte_size()));
  CopyToRowMajor(borrowed.tensor, copy);
  return SampleView::RowMajor(spec, copy);
}

void BindPythonStep(nb::module_& module) {
  module.def("add_step", AddStep);
  nb::module_::import_("atexit").attr("register")(
      nb::cpp_function(GilHold::Close));
}

}  // namespace headrace::python
