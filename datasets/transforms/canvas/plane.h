#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_PLANE_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_PLANE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/codecs/deferred_image.h"
#include "headrace/kernels/color/chain.h"
#include "headrace/kernels/crop/crop.h"
#include "headrace/kernels/fused/fused_pass.h"
#include "headrace/kernels/fused/value_map.h"
#include "headrace/kernels/resize/interpolation.h"
#include "headrace/kernels/warp/warp.h"

namespace headrace {

struct ResizePlan;

namespace internal {

// These compare as == does, but without its call of memcmp, which would show on
// the path of every sample.
inline bool AreSame(const std::array<int64_t, kMaxSampleRank>& a,
                    const std::array<int64_t, kMaxSampleRank>& b) {
  int64_t difference = 0;
  for (int axis = 0; axis < kMaxSampleRank; ++axis)
    difference |= a[axis] ^ b[axis];
  return difference == 0;
}
inline bool AreSame(const SampleSpec& a, const SampleSpec& b) {
  return a.dtype == b.dtype && a.rank == b.rank && AreSame(a.dims, b.dims);
}

// A sample whose geometry is done and whose values are yet to be mapped, for a
// batch whose shape is not known until all its rows are ready.
struct StagedPlane {
  SampleSpec spec;
  Tensor pixels;  // [C,H,W], of `values.in`.
  ValueMap values;
};

// The last pass over a sample, which any number of threads may make parts of.
struct LastPass {
  void Run(const Region& part, const PassOutput& out) const {
    RunFusedPass(image,
                 {window.top + part.top, window.left + part.left, part.height,
                  part.width, window.border, window.fill},
                 *values, out);
  }

  StridedImage image;
  Window window;
  const ValueKernel* values;
};

// One array of a sample, and the work that is pending on it. Its methods record
// that work, and WriteTo() does it all in one pass. Only work that cannot join
// that pass is done early, in scratch memory. The bits are the same either way.
// canvas.h documents the methods that Canvas passes on.
class Plane {
 public:
  // What a plane starts from. All of it must last until the next start.
  struct Source {
    const SampleView& view;
    DeferredImage* deferred = nullptr;
    Scratch* scratch = nullptr;
    std::optional<DType> output_dtype;
    bool has_pixels = true;
    std::optional<bool> has_alpha = std::nullopt;
    bool output_is_default = false;  // If so, it yields to Request().
  };

  absl::Status Start(const Source& source);

  // Takes `view` as the source if the work that has been kept serves it. That
  // spares a small image all its steps, which would take longer than its
  // pixels.
  bool Resume(const SampleView& view) {
    if (!keeps_work_ || view.data == nullptr ||
        !AreSame(view.strides, loaded_.strides) ||
        !AreSame(view.spec, loaded_.spec))
      return false;
    view_.data = view.data;
    return true;
  }

  // Keeps the pending work for Resume(), unless it has touched the pixels.
  void KeepWork() { keeps_work_ = only_recorded_; }
  void DropWork() { keeps_work_ = false; }
  bool has_kept_work() const { return keeps_work_; }

  // Promises that no work follows Start(), as for a label. WriteTo() is then a
  // plain copy if it can be.
  void KeepAsStored();

  const SampleSpec& spec() const { return spec_; }
  bool has_pixels() const { return has_pixels_; }
  Scratch& scratch() const { return *scratch_; }
  const DeferredImage* deferred() const { return deferred_; }

  absl::Status RequireImage() const {
    return is_image_ ? absl::OkStatus() : NotAnImage();
  }
  int64_t channels() const { return source_.channels(); }
  int64_t height() const { return window_.height; }
  int64_t width() const { return window_.width; }

  absl::Status Crop(const Region& region,
                    absl::Span<const double> outside = {0.0});
  absl::Status Pad(const Margins& margins, Border border,
                   absl::Span<const double> fill);
  absl::Status FlipHorizontally();
  absl::Status FlipVertically();
  absl::Status Transpose();
  absl::Status Recolor(ColorChange change);
  absl::Status Resize(int64_t height, int64_t width, ResizeFilter filter);

  // Picks the pixels that a nearest Resize() would, for any dtype.
  absl::Status ResizeMask(int64_t height, int64_t width,
                          const ResizeFilter& filter);

  absl::Status Warp(WarpPlan plan, absl::Span<const double> fill);

  // Makes three channels of one to four, as Pillow does of L, LA and RGBA.
  absl::Status ToRgb();

  // Keeps these entries of the first axis, which are in ascending order.
  absl::Status Keep(absl::Span<const int64_t> entries);

  absl::Status Fill(const Region& region, absl::Span<const double> values);
  void Flatten();

  DType float_dtype() const {
    const DType output = requested_ && IsFloat(*requested_)
                             ? *requested_
                             : output_dtype_.value_or(spec_.dtype);
    return output == DType::kFloat64 ? output : DType::kFloat32;
  }
  absl::Status Scale(double multiplier, double divisor, DType work);
  absl::Status Normalize(absl::Span<const double> mean,
                         absl::Span<const double> std);
  absl::Status Cast(DType dtype);
  void Request(DType dtype);

  absl::StatusOr<SampleView> Pixels();
  absl::StatusOr<SampleView> ContiguousPixels();
  absl::StatusOr<std::byte*> Edit();
  absl::Status Replace(const SampleView& view);

  // Records the final cast and layout.
  absl::Status Finish(bool channels_last);

  // The spec of what WriteTo() writes.
  const SampleSpec& written_spec() const {
    return channels_last_ ? interleaved_spec_ : spec_;
  }

  // The height and width before the first resize.
  std::array<int64_t, 2> original_size() const {
    return before_resize_.value_or(std::array{height(), width()});
  }

  // Does the pending work that comes before that pass.
  absl::StatusOr<LastPass> Prepare();

  absl::Status Decode() {
    return deferred_ == nullptr ? absl::OkStatus() : SourceImage().status();
  }

  // Does the pending work, into `out`. With `stream`, the stores bypass the
  // CPU's cache. `upcoming` is memory to prefetch meanwhile.
  absl::Status WriteTo(std::byte* out, bool stream = false,
                       absl::Span<const std::byte> upcoming = {}) {
    if (bytes_to_copy_ == 0)
      return Write({.data = out,
                    .channels_last = channels_last_,
                    .stream = stream,
                    .upcoming = upcoming});
    std::memcpy(out, view_.data, bytes_to_copy_);
    return absl::OkStatus();
  }

  // Does the pending work, into a new tensor.
  absl::StatusOr<Tensor> Render();
  absl::StatusOr<StagedPlane> Stage();

  double TakeDecodeSeconds() { return std::exchange(decode_seconds_, 0); }

 private:
  // If one is pending, the source is yet to be made, by resizing this flipped
  // region.
  struct PendingResize {
    SampleView view;
    Region region;
    bool flip_columns, flip_rows;
    ResizeFilter filter;
    bool is_mask;
    const float* levels;  // As in ResizePlan.
  };

  absl::Status NotAnImage() const;
  absl::Status Adopt();
  std::optional<bool> AlphaOr(std::optional<bool> stated) const;
  absl::Status SetSize(int64_t height, int64_t width);
  absl::StatusOr<StridedImage> SourceImage();
  absl::Status RecordResize(int64_t height, int64_t width,
                            const ResizeFilter& filter, bool is_mask);
  absl::StatusOr<const float*> Levels();
  absl::Status RunResize();
  absl::StatusOr<bool> ResizeWhileDecoding(const ResizePlan& plan,
                                           std::byte* out);
  Region DeferredRegion() const;
  absl::StatusOr<StridedImage> DecodedImage();
  void SetSource(const SampleSpec& spec, const std::byte* planes);
  const ValueKernel& FindKernel();
  absl::Status Write(const PassOutput& out);
  absl::Status Flush();
  absl::Status StartComputing(DType work);

  SampleView view_;
  DeferredImage* deferred_ = nullptr;  // Null once it has been decoded.
  bool transposes_deferred_ = false;
  Scratch* scratch_ = nullptr;

  // The pending work, in order: a resize, a region of the source, flips,
  // changes of colour, a window that may reach outside the flipped region, and
  // a map of values.
  std::optional<PendingResize> resize_;
  SampleSpec source_;  // Always of rank 3.
  Region region_;
  bool flip_columns_ = false;
  bool flip_rows_ = false;
  std::vector<ColorChange> changes_;
  bool padded_ = false;  // If not, the window is the whole region.
  Window window_;
  std::vector<std::byte> fill_;
  ValueMap values_;

  SampleSpec spec_;
  SampleSpec interleaved_spec_;  // [H,W,C], if `channels_last_`.
  bool is_image_ = false;
  bool has_pixels_ = false;
  std::optional<bool> has_alpha_;
  std::optional<std::array<int64_t, 2>> before_resize_;
  bool channels_last_ = false;
  std::optional<DType> output_dtype_, requested_;
  bool output_is_default_ = false;
  double decode_seconds_ = 0;

  // For KeepWork(): the view as the dataset gave it, and whether the steps have
  // only recorded work and touched no pixels.
  SampleView loaded_;
  bool only_recorded_ = false;
  bool keeps_work_ = false;
  int64_t bytes_to_copy_ = 0;  // It is 0 unless WriteTo() is a plain copy.

  // Kernels for the last few value maps, since the next sample nearly always
  // uses the same maps.
  std::vector<ValueKernel> kernels_;
  const ValueKernel* kernel_ = nullptr;  // That of `values_`, once looked up.
};

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_PLANE_H_
