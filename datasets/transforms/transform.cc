#include "headrace/datasets/transforms/transform.h"

#include <memory>
#include <random>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "datasets/transforms/nested_steps.h"
#include "headrace/core/threads.h"
#include "headrace/core/value_parser.h"
#include "headrace/kernels/simd/target.h"

namespace headrace {
namespace {

using internal::FromStep;

// A key that gives the steps random streams separate from the loader's own.
constexpr uint64_t kStepDraws = 0x73746570;

RandomStream StreamOf(const SampleKey& key) {
  return RandomStream(key.seed).Fork({kStepDraws,
                                      static_cast<uint64_t>(key.epoch),
                                      static_cast<uint64_t>(key.index),
                                      static_cast<uint64_t>(key.occurrence)});
}

// Runs `transform` on what `start` puts on the canvas, into a new tensor.
absl::StatusOr<Tensor> RenderNew(
    const Transform& transform, const SampleKey& key,
    absl::FunctionRef<absl::Status(Canvas&)> start) {
  Tensor out;
  ABSL_RETURN_IF_ERROR(transform.Render(
      key, start, [&out](const SampleSpec& spec) -> absl::StatusOr<std::byte*> {
        ABSL_ASSIGN_OR_RETURN(out, Tensor::Allocate(spec.dtype, spec.shape()));
        return out.mutable_data();
      }));
  return out;
}

}  // namespace

absl::StatusOr<Transform> Transform::Parse(std::string_view text) {
  const absl::StatusOr<std::vector<Call>> calls = ParseCalls(text);
  if (!calls.ok()) return WithContext(calls.status(), "transform");
  Transform transform;
  for (const Call& call : *calls) {
    ABSL_ASSIGN_OR_RETURN(std::shared_ptr<const Step> step,
                          internal::MakeStep(call));
    if (step->kind() != StepKind::kMixing) {
      if (transform.mixes_samples()) {
        return InvalidArgument(call.name, " must come before ",
                               transform.steps_.back()->name(),
                               ", which works on whole batches");
      }
      ++transform.sample_steps_;
      transform.draws_ |= step->draws();
      transform.hides_spec_ |= step->hides_spec();
    }
    transform.steps_.push_back(std::move(step));
  }
  return transform;
}

std::string Transform::ToString() const {
  return absl::StrJoin(steps_, " | ", [](std::string* out, const auto& step) {
    *out += FormatCall(step->name(), step->ToArgs());
  });
}

absl::Status Transform::Run(Canvas& canvas, const SampleKey& key) const {
  RandomStream sample(0);
  RandomStream random(0);
  uint64_t ordinal = 0;
  for (size_t i = 0; i < sample_steps_; ++i) {
    const Step& step = *steps_[i];
    if (step.kind() == StepKind::kRandom) {
      if (ordinal == 0) sample = StreamOf(key);
      random = sample.Fork({ordinal++});
      if (const absl::Status status = canvas.RequireOneSize(); !status.ok())
        return FromStep(step, status);
    }
    if (const absl::Status status = step.Run(canvas, random); !status.ok())
      return FromStep(step, status);
  }
  return absl::OkStatus();
}

absl::Status Transform::RunOnBatch(MixedBatch& batch,
                                   const SampleKey& key) const {
  for (size_t i = sample_steps_; i < steps_.size(); ++i) {
    // These keys count down from the largest, so that they never collide with
    // those of the per-sample steps, which count up from 0.
    RandomStream random = StreamOf(key).Fork({~uint64_t{i - sample_steps_}});
    ABSL_RETURN_IF_ERROR(FromStep(*steps_[i], steps_[i]->Mix(batch, random)));
  }
  return absl::OkStatus();
}

absl::Status Transform::Render(
    const SampleKey& key, absl::FunctionRef<absl::Status(Canvas&)> start,
    absl::FunctionRef<absl::StatusOr<std::byte*>(const SampleSpec&)> place)
    const {
  ABSL_RETURN_IF_ERROR(InitSimd());
  if (mixes_samples())
    return InvalidArgument("a step that mixes samples needs a loader's batch");
  // Each thread keeps a canvas, for its scratch and kernels. It is taken out
  // while in use, because a dataset or a step may itself apply a transform.
  thread_local std::unique_ptr<Canvas> spare;
  std::unique_ptr<Canvas> canvas =
      spare != nullptr ? std::move(spare) : std::make_unique<Canvas>();
  const absl::Cleanup keep = [&] {
    canvas->Clear();
    spare = std::move(canvas);
  };
  const SerialScope serial;
  ABSL_RETURN_IF_ERROR(start(*canvas));
  ABSL_RETURN_IF_ERROR(Run(*canvas, key));
  ABSL_ASSIGN_OR_RETURN(const SampleSpec spec, canvas->Finish());
  ABSL_RETURN_IF_ERROR(canvas->Decode());
  ABSL_ASSIGN_OR_RETURN(std::byte * out, place(spec));
  return canvas->WriteTo(out);
}

absl::StatusOr<Tensor> Transform::Apply(const Tensor& image,
                                        const SampleKey& key,
                                        std::optional<DType> dtype,
                                        std::optional<AxisOrder> layout) const {
  ABSL_ASSIGN_OR_RETURN(SampleView view,
                        internal::ImageView(image.dtype(), image.shape(),
                                            image.strides(), layout));
  view.data = image.data();
  return RenderNew(*this, internal::CompleteKey(*this, key),
                   [&](Canvas& canvas) { return canvas.Start(view, dtype); });
}

absl::StatusOr<Tensor> Transform::Apply(const Dataset& dataset,
                                        const SampleKey& key) const {
  ABSL_RETURN_IF_ERROR(dataset.CheckIndex(key.index));
  return RenderNew(*this, key, [&](Canvas& canvas) {
    return canvas.Start(dataset, key.index);
  });
}

absl::StatusOr<std::string> Transform::Resolve(
    Dims shape, const SampleKey& key, std::optional<AxisOrder> layout) const {
  ABSL_ASSIGN_OR_RETURN(const SampleView view,
                        internal::ImageView(DType::kUInt8, shape, {}, layout));
  std::vector<std::string> plain;
  Canvas canvas;
  ABSL_RETURN_IF_ERROR(
      canvas.StartWithoutPixels(view.spec, std::nullopt, &plain));
  ABSL_RETURN_IF_ERROR(Run(canvas, key));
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

absl::StatusOr<Sample> GetSample(const Dataset& dataset, int64_t index,
                                 const Transform& transform, uint64_t seed,
                                 int64_t epoch) {
  Sample sample;
  ABSL_ASSIGN_OR_RETURN(sample.data,
                        transform.Apply(dataset, {seed, epoch, index}));
  ABSL_ASSIGN_OR_RETURN(
      sample.label,
      Tensor::Allocate(dataset.info().label_dtype, dataset.info().label_shape));
  dataset.ReadLabel(index, sample.label.mutable_data());
  return sample;
}

}  // namespace headrace
