#include "headrace/datasets/transforms/preprocess.h"

#include <algorithm>
#include <utility>

#include "datasets/transforms/image_inputs.h"
#include "headrace/core/try_parallel_for.h"
#include "headrace/datasets/batch/collator.h"
#include "headrace/datasets/batch/runner.h"

namespace headrace {
namespace {

using internal::JoinErrors;
using internal::PlanFor;
using internal::RunOn;
using internal::SamplePlan;

// What the results of any files have in common, found by following the shapes
// of a wide and a tall one. An axis on which they differ has the length 0.
SampleSpec CommonSpec(const SamplePlan& plan, const SampleKey& key,
                      std::optional<Color> color) {
  const auto follow = [&](int64_t height,
                          int64_t width) -> absl::StatusOr<SampleSpec> {
    const internal::LentRunner runner;
    runner->slot().Empty(1);
    runner->slot().Show(
        {SampleSpec::Image(DType::kUInt8, ChannelsOf(color), height, width)});
    ABSL_RETURN_IF_ERROR(runner->Run(plan, key, {.has_pixels = false}));
    return runner->plane(plan.outputs[0]).spec();
  };
  absl::StatusOr<SampleSpec> wide = follow(4096, 6144);
  const absl::StatusOr<SampleSpec> tall = follow(8192, 5120);
  if (!wide.ok() || !tall.ok())
    return SampleSpec::Image(plan.layout.dtype.value_or(DType::kUInt8), 0, 0,
                             0);
  for (int axis = 0; axis < wide->rank; ++axis) {
    if (wide->dims[axis] != tall->dims[axis]) wide->dims[axis] = 0;
  }
  return *wide;
}

absl::Status CheckApart(const Tensor& out, const ImageInput& input) {
  std::optional<Tensor> memory;
  if (const auto* pixels = std::get_if<Tensor>(&input)) memory = *pixels;
  if (const auto* file = std::get_if<ImageBytes>(&input)) {
    ABSL_ASSIGN_OR_RETURN(memory,
                          Tensor::Wrap(file->bytes.data(), DType::kUInt8,
                                       {std::ssize(file->bytes)}));
  }
  return memory ? CheckOutput(out, out.dtype(), out.shape(), *memory)
                : absl::OkStatus();
}

absl::Status CheckOut(const Tensor& out, absl::Span<const ImageInput> inputs,
                      std::optional<DType> dtype) {
  if (out.rank() < 1 || out.rank() > kMaxSampleRank + 1 ||
      out.shape()[0] != std::ssize(inputs) || !out.is_contiguous() ||
      !out.is_writable() || dtype.value_or(out.dtype()) != out.dtype() ||
      reinterpret_cast<uintptr_t>(out.data()) % out.element_size() != 0) {
    return InvalidArgument(
        "out must be contiguous, aligned and writable, of any dtype asked "
        "for and with ",
        inputs.size(), " rows, but is ", Describe(out));
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (const absl::Status apart = CheckApart(out, inputs[i]); !apart.ok())
      return InvalidArgument("input ", i, ": ", apart.message(),
                             "; leave out `out`, or give it other memory");
  }
  return absl::OkStatus();
}

// Fails unless a result of `spec` can be a row of `wanted`. Unless that is
// fixed, padding makes it grow to hold any such result.
absl::Status CheckRow(const SampleSpec& spec, const SampleSpec& wanted,
                      const BatchOptions& batch) {
  const bool can_pad = spec.dtype == wanted.dtype && spec.rank == 3 &&
                       wanted.rank == 3 && spec.channels() == wanted.channels();
  const bool has_room = !batch.out || (spec.height() <= wanted.height() &&
                                       spec.width() <= wanted.width());
  if (spec == wanted || (batch.pad && can_pad && has_room))
    return absl::OkStatus();
  return InvalidArgument("its result is ", Describe(spec.dtype, spec.shape()),
                         ", but the batch's rows are ",
                         Describe(wanted.dtype, wanted.shape()),
                         can_pad && !batch.pad ? "; set pad" : "");
}

absl::StatusOr<Tensor> Zeros(absl::StatusOr<Tensor> tensor) {
  if (tensor.ok())
    std::fill_n(tensor->mutable_data(), tensor->byte_size(), std::byte{0});
  return tensor;
}

}  // namespace

absl::StatusOr<Tensor> Preprocess(const Transform& transform,
                                  const ImageInput& input,
                                  const PreprocessOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const SamplePlan plan,
                        PlanFor(transform, options, options.dtype));
  const internal::LentRunner runner;
  ABSL_RETURN_IF_ERROR(RunOn(input, plan, options,
                             internal::CompleteKey(transform, options.key),
                             *runner));
  return runner->plane(plan.outputs[0]).Render();
}

absl::StatusOr<PreprocessedBatch> PreprocessBatch(
    const Transform& transform, absl::Span<const ImageInput> inputs,
    const PreprocessOptions& options, const BatchOptions& batch) {
  internal::CollateOptions collate = {batch.pad ? Collate::kPad
                                                : Collate::kStack};
  if (batch.out) {
    ABSL_RETURN_IF_ERROR(CheckOut(*batch.out, inputs, options.dtype));
    collate.memory = *batch.out;
    ABSL_ASSIGN_OR_RETURN(collate.row_spec,
                          SampleSpec::Of(batch.out->dtype(),
                                         Dims(batch.out->shape()).subspan(1)));
  } else if (inputs.empty()) {
    return InvalidArgument("a batch needs at least one input");
  }
  ABSL_ASSIGN_OR_RETURN(
      const SamplePlan plan,
      PlanFor(transform, options,
              batch.out ? batch.out->dtype() : options.dtype));
  const SampleKey key = internal::CompleteKey(transform, options.key);
  const int64_t count = std::ssize(inputs);
  std::vector<absl::Status> statuses(count);
  std::vector<SampleSpec> specs(count);
  std::optional<internal::Collator> collator;
  const auto fill = [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(collator.emplace(plan, collate, count).Allocate());
    return TryParallelFor(count, 1, [&](int64_t begin, int64_t end) {
      const internal::LentRunner runner;
      for (int64_t i = begin; i < end; ++i) {
        if (statuses[i].ok())
          statuses[i] = RunOn(
              inputs[i], plan, options,
              {key.seed, key.epoch, key.index + i, key.occurrence}, *runner);
        if (!statuses[i].ok()) continue;
        specs[i] = runner->plane(plan.outputs[0]).spec();
        statuses[i] = collator->Add(i, i, /*valid=*/true, *runner);
      }
      return absl::OkStatus();
    });
  };
  ABSL_RETURN_IF_ERROR(fill());

  // The first good result decides the rows' spec, unless `out` does.
  bool has_misfits = false;
  for (int64_t i = 0; i < count; ++i) {
    if (!statuses[i].ok()) continue;
    collate.row_spec = collate.row_spec.value_or(specs[i]);
    statuses[i] = CheckRow(specs[i], *collate.row_spec, batch);
    has_misfits |= !statuses[i].ok();
  }
  // The collator has gone by the first result to be ready, which may be a
  // misfit.
  if (has_misfits && batch.tolerate_failures && !batch.out && !batch.pad)
    ABSL_RETURN_IF_ERROR(fill());
  if (const absl::Status errors = JoinErrors(statuses);
      !errors.ok() && !batch.tolerate_failures)
    return errors;

  std::vector<int64_t> good;
  for (int64_t i = 0; i < count; ++i) {
    if (statuses[i].ok()) good.push_back(i);
  }
  PreprocessedBatch result = {.statuses = std::move(statuses)};
  if (good.empty()) {
    const SampleSpec spec = CommonSpec(plan, key, options.image.color);
    ABSL_ASSIGN_OR_RETURN(
        result.data, Zeros(batch.out ? *batch.out
                                     : internal::AllocateRows(spec.dtype, count,
                                                              spec.shape())));
    ABSL_ASSIGN_OR_RETURN(
        result.sizes, Zeros(internal::AllocateRows(DType::kInt64, count, {2})));
    return result;
  }
  const auto name_of = [](int64_t row) { return absl::StrCat("input ", row); };
  ABSL_ASSIGN_OR_RETURN(
      Batch rows, collator->Finish({good, name_of, /*leaves_gaps=*/true}));
  result.data = std::move(rows.data);
  result.sizes = std::move(rows.sizes);
  return result;
}

}  // namespace headrace
