#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "headrace/core/params.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/dataset.h"
#include "headrace/kernels/crop/crop.h"
#include "headrace/kernels/fused/value_map.h"
#include "headrace/kernels/resize/interpolation.h"

namespace headrace {

struct PassOutput;

struct Margins {
  int64_t left = 0, top = 0, right = 0, bottom = 0;
};

// One sample on its way through a transform. Steps do not move pixels: they
// record what is to happen, and WriteTo() does it all in one pass. Only work
// that cannot join that pass is done early, in scratch memory. The bits are the
// same either way. A canvas serves one thread, and is reused from sample to
// sample.
//
// A sample of rank 3 is a [C,H,W] image, and one of rank 2 has a single
// channel.
class Canvas {
 public:
  // ---- For steps ----

  // The sample as the steps so far leave it.
  const SampleSpec& spec() const { return spec_; }

  // The image methods and the sizes below may be used only if this is OK.
  absl::Status RequireImage() const {
    return is_image_ ? absl::OkStatus() : NotAnImage();
  }
  int64_t channels() const { return source_.channels(); }
  int64_t height() const { return window_.height; }
  int64_t width() const { return window_.width; }

  // What lies outside the image is zero, as in Pillow.
  absl::Status Crop(const Region& region);

  // Margins are not negative. `fill` has one value, or one per channel.
  absl::Status Pad(const Margins& margins, Border border,
                   absl::Span<const double> fill);

  absl::Status FlipHorizontally();
  absl::Status FlipVertically();

  // Needs a uint8 image. A later crop still narrows what is resized and
  // decoded.
  // `alpha` is as in ResizeParams.
  absl::Status Resize(int64_t height, int64_t width,
                      Interpolation interpolation,
                      std::optional<bool> alpha = std::nullopt);

  // Overwrites a region inside the image with one value, or one per channel.
  absl::Status Fill(const Region& region, absl::Span<const double> values);

  void Flatten();

  // The type that float steps compute in: float64 if that is the output.
  DType float_dtype() const {
    return output_dtype_.value_or(spec_.dtype) == DType::kFloat64
               ? DType::kFloat64
               : DType::kFloat32;
  }

  // x * multiplier / divisor, in `work`, which is float32 or float64.
  absl::Status Scale(double multiplier, double divisor, DType work);

  // (x - mean) / std, with one value each or one per entry of the first axis.
  absl::Status Normalize(absl::Span<const double> mean,
                         absl::Span<const double> std);

  // A float to an integer dtype is an error.
  absl::Status Cast(DType dtype);

  // For a step with a kernel of its own: `write(in, out)` reads the contiguous
  // sample and writes a contiguous `result`. `write` is not called if the
  // canvas has no pixels.
  absl::Status Rewrite(
      const SampleSpec& result,
      absl::FunctionRef<absl::Status(const SampleView&, std::byte*)> write);

  // The building blocks of Rewrite(), for a kernel that takes any strides or
  // chooses its own. After StartWithoutPixels(), which follows only shapes, a
  // view's `data` is null.
  bool has_pixels() const { return has_pixels_; }
  absl::StatusOr<SampleView> Pixels();
  Scratch& scratch() { return slot_.scratch(); }
  absl::Status Replace(const SampleView& view);

  // The contiguous sample, to change in place. Null without pixels.
  absl::StatusOr<std::byte*> Edit();

  // Applies a plain step (see step.h). A random step must act only through this
  // method, so that the plain steps that it resolves into can be listed.
  template <class PlainStep>
  absl::Status Apply(const PlainStep& step) {
    if (trace_ != nullptr)
      trace_->push_back(
          FormatCall(PlainStep::kName.view(), ParamsToArgs(step)));
    return step.Apply(*this);
  }

  // ---- For whoever runs the steps ----

  // Starts on a sample. `dtype` is what Finish() will cast it to.
  absl::Status Start(const Dataset& dataset, int64_t index,
                     const Tensor* fetched = nullptr);
  absl::Status Start(const SampleView& view, std::optional<DType> dtype);

  // Lets go of the sample, with its file, its decoder and any outsize scratch.
  void Clear();

  // Keeps the recorded work for later samples. Call it after Finish(), and only
  // if the steps are not random and will be the same next time. If they have
  // not touched the pixels, then for each later sample of the same spec and
  // strides, Start() leaves the canvas ready for WriteTo().
  void KeepWork();
  bool has_kept_work() const { return keeps_work_; }

  // Follows shapes only, and lists the plain steps in `trace` unless it is
  // null.
  absl::Status StartWithoutPixels(const SampleSpec& spec,
                                  std::optional<DType> dtype,
                                  std::vector<std::string>* trace);

  // Call after the last step. Records the final cast and layout, and returns
  // the spec of what WriteTo() writes.
  absl::StatusOr<SampleSpec> Finish(bool channels_last = false);

  // Does the recorded work, into `out`. With `stream`, the stores bypass the
  // CPU's cache. `upcoming` is memory to prefetch meanwhile.
  absl::Status WriteTo(std::byte* out, bool stream = false,
                       absl::Span<const std::byte> upcoming = {});

  // Decodes now, if that is still to do, so that WriteTo() cannot fail on a bad
  // file.
  absl::Status Decode() { return SourceImage().status(); }

  // The time spent in decoders since the last call.
  double TakeDecodeSeconds() { return std::exchange(decode_seconds_, 0); }

 private:
  absl::Status NotAnImage() const;
  absl::Status Begin(std::optional<DType> dtype, bool has_pixels,
                     std::vector<std::string>* trace);
  absl::Status Adopt();
  absl::Status SetSize(int64_t height, int64_t width);
  absl::StatusOr<StridedImage> SourceImage();
  absl::Status RunResize();
  const ValueKernel& FindKernel();
  absl::Status Write(const PassOutput& out);
  absl::Status Flush();
  absl::Status StartComputing(DType work);

  // The pending work, in order: a region of the source, flips, a window that
  // may reach outside the flipped region, and a map of values.
  SampleSlot slot_;
  SampleSpec source_;  // Always of rank 3.
  Region region_;
  bool flip_columns_ = false;
  bool flip_rows_ = false;
  bool padded_ = false;  // If not, the window is the whole region.
  Window window_;
  std::vector<std::byte> fill_;
  ValueMap values_;

  // If set, the source is yet to be made, by resizing this flipped region.
  struct PendingResize {
    SampleView view;
    Region region;
    bool flip_columns, flip_rows;
    Interpolation interpolation;
    std::optional<bool> alpha;
  };
  std::optional<PendingResize> resize_;

  SampleSpec spec_;
  bool is_image_ = false;
  bool has_pixels_ = false;
  bool channels_last_ = false;
  std::optional<DType> output_dtype_;
  std::vector<std::string>* trace_ = nullptr;
  double decode_seconds_ = 0;

  // For KeepWork(): the sample's view as the dataset gave it and as Adopt()
  // left it, and whether the steps have only recorded work and touched no
  // pixels.
  SampleView loaded_, adopted_;
  bool only_recorded_ = false;
  bool keeps_work_ = false;

  // Kernels for the last few value maps, since the next sample nearly always
  // uses the same maps.
  std::vector<ValueKernel> kernels_;
  const ValueKernel* kernel_ = nullptr;  // That of `values_`, once looked up.
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_H_
