#include "headrace/datasets/transforms/replay.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/fork.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/batch/runner.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/plain.h"
#include "headrace/kernels/color/byte_table.h"
#include "headrace/kernels/simd/target.h"

namespace headrace::internal {

namespace {

struct Lookup {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "lookup";
  static constexpr AsciiText kSummary = "Maps each channel through its table.";

  std::string table;

  void Declare(ParamList& list) {
    list.Required("table", table, "256 bytes for each channel.");
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(steps::RequireColours(canvas));
    std::vector<ByteTable> tables(canvas.channels());
    if (table.size() != sizeof(ByteTable) * tables.size())
      return InvalidArgument("the table does not have 256 bytes a channel");
    std::memcpy(tables.data(), table.data(), table.size());
    return canvas.Recolor(ByTables(std::move(tables)));
  }
};

struct PickChannels {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "pick_channels";
  static constexpr AsciiText kSummary = "Repeats, drops or reorders channels.";

  SmallList<int64_t> picks;

  void Declare(ParamList& list) {
    list.Required("picks", picks, "The source of each channel.").AtLeast(0);
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(steps::RequireColours(canvas));
    if (picks.empty() || std::ranges::max(picks) >= canvas.channels())
      return InvalidArgument("it picks no channel, or one that is not there");
    if (canvas.channels() == 1 && picks.size() == 3) return canvas.ToRgb();
    const int64_t pixels = canvas.height() * canvas.width();
    return canvas.Rewrite(SampleSpec::Image(DType::kUInt8, std::ssize(picks),
                                            canvas.height(), canvas.width()),
                          [&](const SampleView& in, std::byte* out) {
                            for (const int64_t pick : picks)
                              out = std::copy_n(in.data + pick * pixels, pixels,
                                                out);
                            return absl::OkStatus();
                          });
  }
};

struct SwapAxes {
  static constexpr AsciiText kName = "swap_axes";
  static constexpr AsciiText kSummary = "Makes rows of the columns.";

  absl::Status Apply(Canvas& canvas) const { return canvas.Transpose(); }
};

struct WarpTo {
  static constexpr AsciiText kName = "warp_to";
  static constexpr AsciiText kSummary = "Warps into an image of any size.";

  SmallList<double> matrix, fill;
  WarpPlan plan;

  void Declare(ParamList& list) {
    list.Required("matrix", matrix, "Pillow's 6 or 8 numbers.");
    list.Required("height", plan.height, "The result's rows.");
    list.Required("width", plan.width, "The result's columns.");
    list.Required("interpolation", plan.interpolation, "The filter.");
    list.Required("fill", fill, "The colour outside the image.");
  }

  absl::Status Apply(Canvas& canvas) const {
    if (matrix.size() != 6 && matrix.size() != 8)
      return InvalidArgument("matrix must have 6 or 8 values");
    WarpPlan whole = plan;
    whole.is_perspective = matrix.size() == 8;
    std::ranges::copy(matrix, whole.matrix.begin());
    return canvas.Warp(whole, fill);
  }
};

using StepTypes = std::map<std::string_view, StepType>;

StepTypes MakeStepTypes() {
  StepTypes types;
  for (const std::vector<StepType>& family :
       {steps::BlurSteps(),
        steps::ColorSteps(),
        steps::GeometrySteps(),
        steps::ResizeSteps(),
        steps::ValueSteps(),
        {MakeStepType<Lookup>(), MakeStepType<PickChannels>(),
         MakeStepType<SwapAxes>(), MakeStepType<WarpTo>()}}) {
    for (const StepType& type : family) {
      if (type.kind == StepKind::kPlain) types.emplace(type.name, type);
    }
  }
  return types;
}

absl::StatusOr<StepList> ToSteps(absl::Span<const Call> calls) {
  const StepTypes& types = MakeOnce([] { return MakeStepTypes(); });
  StepList list;
  for (const Call& call : calls) {
    const auto type = types.find(call.name);
    if (type == types.end())
      return InvalidArgument("no step is named ", Quoted(call.name));
    ABSL_ASSIGN_OR_RETURN(auto step, type->second.make(call.args));
    ABSL_RETURN_IF_ERROR(list.Append(std::move(step)));
  }
  return list;
}

absl::Status Put(const ReplaySource& source, SampleSlot& slot) {
  slot.Empty(1);
  if (const auto* file = std::get_if<FileToReplay>(&source)) {
    ABSL_ASSIGN_OR_RETURN(
        EncodedImage image,
        headrace::OpenImage(
            file->bytes,
            {.color = file->is_gray ? Color::kGray : Color::kRgb}));
    slot.Defer(image.spec, std::move(image.pixels));
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(const SampleView view,
                        SampleView::Of(std::get<Tensor>(source)));
  slot.Show(view);
  return absl::OkStatus();
}

bool IsInterleaved(const Tensor& image) {
  const Dims shape = image.shape(), strides = image.strides();
  const int64_t size = image.element_size();
  return strides[0] == size &&
         (shape[2] == 1 || strides[2] == shape[0] * size) &&
         (shape[1] == 1 || strides[1] == shape[0] * shape[2] * size);
}

}  // namespace

absl::Status Replay(const ReplaySource& source, absl::Span<const Call> calls,
                    const Tensor& out) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  if (out.rank() != 3 || !out.is_writable() ||
      !(out.is_contiguous() || IsInterleaved(out)))
    return InvalidArgument("out must be a dense and writable image");
  // A script's own workers are its parallelism, and Pillow uses one thread.
  const SerialScope serial;
  ABSL_ASSIGN_OR_RETURN(const StepList steps, ToSteps(calls));
  ABSL_ASSIGN_OR_RETURN(const SamplePlan plan,
                        SamplePlan::ForImage(steps, out.dtype()));
  const LentRunner runner;
  ABSL_RETURN_IF_ERROR(Put(source, runner->slot()));
  ABSL_RETURN_IF_ERROR(
      runner->Run(plan, {}, {.channels_last = !out.is_contiguous()}));
  Plane& result = runner->plane(plan.outputs[0]);
  if (!std::ranges::equal(result.spec().shape(), out.shape()))
    return InvalidArgument("the result is ", FormatShape(result.spec().shape()),
                           ", but out is ", FormatShape(out.shape()));
  return result.WriteTo(out.mutable_data());
}

}  // namespace headrace::internal
