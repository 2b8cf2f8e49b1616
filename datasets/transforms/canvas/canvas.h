#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_CANVAS_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_CANVAS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "headrace/core/params.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/transforms/canvas/sample.h"

namespace headrace {

// One sample as steps see it. Crops, pads, flips, resizes and arithmetic on
// values move no pixel: they are recorded, and one pass does them all at the
// end. A warp, a fill or a step's own kernel runs at once.
//
// An array of rank 3 is a [C,H,W] image, and one of rank 2 has a single
// channel. A step sees one image, and the geometric methods move the sample's
// masks, boxes and keypoints along. If there are several images, each plain
// step runs once for each.
class Canvas {
 public:
  // `sample` has an image. `trace`, unless it is null, gets the text of each
  // plain step.
  Canvas(internal::Sample& sample, std::vector<std::string>* trace)
      : sample_(sample), image_(sample.images[0]), trace_(trace) {}

  // The image as the steps so far leave it.
  const SampleSpec& spec() const { return image_->spec(); }

  // The image methods and the sizes below may be used only if this is OK.
  absl::Status RequireImage() const { return image_->RequireImage(); }
  int64_t channels() const { return image_->channels(); }
  int64_t height() const { return image_->height(); }
  int64_t width() const { return image_->width(); }

  // The EXIF orientation, 1 to 8, of the image's file. It is 1 if there is no
  // file, if the decoder turns the image, or if the sample has masks, boxes or
  // keypoints, whose frame the dataset has settled.
  int PendingOrientation(ExifReader reader) const;

  // What lies outside the image is zero, as in Pillow.
  absl::Status Crop(const Region& region);

  // Margins are not negative. `fill` has one value, or one per channel.
  absl::Status Pad(const Margins& margins, Border border,
                   absl::Span<const double> fill);

  absl::Status FlipHorizontally();
  absl::Status FlipVertically();

  // Makes rows of the columns. No mask, box or keypoint can follow this.
  absl::Status Transpose();

  // Needs uint8, uint16 or float32. A later crop still narrows what is resized
  // and decoded. Unless the filter has `alpha`, the image's source must say
  // whether it has any.
  absl::Status Resize(int64_t height, int64_t width,
                      const ResizeFilter& filter);

  // `fill` is as in Pad(). A box becomes the bounds of its corners. With
  // `to_corner`, boxes and keypoints go as torchvision's do when a rotation
  // expands the image: as if it touched the result's top and left, from which
  // it may be half a pixel.
  absl::Status Warp(const WarpPlan& plan, absl::Span<const double> fill,
                    bool to_corner = false);

  // Overwrites a region inside the image with one value, or one per channel.
  absl::Status Fill(const Region& region, absl::Span<const double> values) {
    return image_->Fill(region, values);
  }

  // For a uint8 image of 1 or 3 channels. A chain of changes crosses the image
  // once, and a later crop narrows what they change.
  absl::Status Recolor(ColorChange change) {
    return image_->Recolor(std::move(change));
  }

  absl::Status ToRgb() { return image_->ToRgb(); }
  void Flatten() { image_->Flatten(); }

  // The type that float steps compute in: float64 if that is the output.
  DType float_dtype() const { return image_->float_dtype(); }

  // x * multiplier / divisor, in `work`, which is float32 or float64.
  absl::Status Scale(double multiplier, double divisor, DType work) {
    return image_->Scale(multiplier, divisor, work);
  }

  // (x - mean) / std, with one value each or one per entry of the first axis.
  absl::Status Normalize(absl::Span<const double> mean,
                         absl::Span<const double> std) {
    return image_->Normalize(mean, std);
  }

  // A float to an integer dtype is an error.
  absl::Status Cast(DType dtype) { return image_->Cast(dtype); }

  // Asks for the result in `dtype`, in place of a default one.
  void Request(DType dtype) { image_->Request(dtype); }

  // The first field of boxes, as x1, y1, x2 and y2; or none. The methods that
  // follow count objects in this order, and do nothing if there are none.
  bool has_boxes() const { return sample_.annotations.has_boxes(); }
  absl::StatusOr<std::vector<Box>> Boxes();

  // Drops the other objects from every per-object field. `objects` ascend.
  absl::Status KeepObjects(absl::Span<const int64_t> objects);
  absl::Status EmptyBoxes(absl::Span<const int64_t> objects);
  absl::Status ConvertBoxes(BoxFormat format);

  // For a step with a kernel of its own: `write(in, out)` reads the contiguous
  // sample and writes a contiguous `result`. `write` is not called if the
  // canvas has no pixels.
  //
  // Masks, boxes and keypoints cannot follow such a kernel. With them this is
  // an error, as are Replace() and Edit(), unless the step has said that it
  // changes only values: `static constexpr bool kMovesPixels = false;`.
  absl::Status Rewrite(
      const SampleSpec& result,
      absl::FunctionRef<absl::Status(const SampleView&, std::byte*)> write);

  // The building blocks of Rewrite(), for a kernel that takes any strides or
  // chooses its own. Where only shapes are followed, as by Transform::Resolve,
  // a view's `data` is null.
  bool has_pixels() const { return image_->has_pixels(); }
  absl::StatusOr<SampleView> Pixels() { return image_->Pixels(); }
  absl::StatusOr<SampleView> ContiguousPixels() {
    return image_->ContiguousPixels();
  }
  Scratch& scratch() { return image_->scratch(); }
  absl::Status Replace(const SampleView& view);

  // The contiguous sample, to change in place. Null without pixels.
  absl::StatusOr<std::byte*> Edit();

  // Applies a plain step (see step.h). A random step must act only through this
  // method, so that the plain steps that it resolves into can be listed.
  template <class PlainStep>
  absl::Status Apply(const PlainStep& step) {
    if (trace_ == nullptr && sample_.is_lone_image()) return step.Apply(*this);
    constexpr bool kMoves = !requires { requires !PlainStep::kMovesPixels; };
    return Apply([&] { return step.Apply(*this); }, kMoves,
                 [&] {
                   return FormatCall(PlainStep::kName.view(),
                                     ParamsToArgs(step));
                 });
  }

  // Applies a step whose type is not known. `text` gives its call.
  absl::Status Apply(absl::FunctionRef<absl::Status()> step, bool moves_pixels,
                     absl::FunctionRef<std::string()> text);

  // Fails if the images differ in size, since one draw cannot then serve all.
  absl::Status RequireOneSize() const {
    return sample_.images.size() > 1 ? CompareSizes() : absl::OkStatus();
  }

 private:
  // Whether there are annotations that follow `image_`, as they do the first
  // image.
  bool leads() const {
    return !sample_.annotations.empty() && image_ == sample_.images[0];
  }
  absl::Status CheckKernel(const SampleSpec& result) const;
  absl::Status CompareSizes() const;

  internal::Sample& sample_;
  internal::Plane* image_;  // The one that steps see.
  std::vector<std::string>* const trace_;
  bool in_step_ = false;
  bool step_moves_pixels_ = true;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_CANVAS_H_
