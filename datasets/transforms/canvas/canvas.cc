#include "headrace/datasets/transforms/canvas/canvas.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"

namespace headrace {

using internal::Plane;

absl::Status Canvas::Apply(absl::FunctionRef<absl::Status()> step,
                           bool moves_pixels,
                           absl::FunctionRef<std::string()> text) {
  const bool nested = std::exchange(in_step_, true);
  const bool outer_moves = std::exchange(step_moves_pixels_, moves_pixels);
  const absl::Cleanup leave = [&] {
    in_step_ = nested;
    step_moves_pixels_ = outer_moves;
    if (!nested) image_ = sample_.images[0];
  };
  if (!nested && trace_ != nullptr) trace_->push_back(text());
  if (nested || sample_.images.size() <= 1) return step();
  for (Plane* image : sample_.images) {
    image_ = image;
    ABSL_RETURN_IF_ERROR(step());
  }
  return absl::OkStatus();
}

absl::Status Canvas::CompareSizes() const {
  const Plane& first = *sample_.images[0];
  for (const Plane* image : sample_.images) {
    if (image->height() == first.height() && image->width() == first.width())
      continue;
    return InvalidArgument("a random step needs images of one size, but ",
                           Quoted(sample_.InfoOf(first).name), " is ",
                           FormatShape(first.spec().shape()), " and ",
                           Quoted(sample_.InfoOf(*image).name), " is ",
                           FormatShape(image->spec().shape()));
  }
  return absl::OkStatus();
}

int Canvas::PendingOrientation(ExifReader reader) const {
  const auto& file = sample_.EntryOf(*image_).deferred;
  return file == nullptr || sample_.annotations.FirstPlaced() != nullptr
             ? 1
             : file->PendingOrientation(reader);
}

absl::Status Canvas::Crop(const Region& region) {
  if (!leads()) return image_->Crop(region);
  ABSL_RETURN_IF_ERROR(image_->Crop(region));
  return sample_.annotations.Crop(region);
}

absl::Status Canvas::Pad(const Margins& margins, Border border,
                         absl::Span<const double> fill) {
  if (!leads()) return image_->Pad(margins, border, fill);
  ABSL_RETURN_IF_ERROR(image_->Pad(margins, border, fill));
  return sample_.annotations.Pad(margins, border, {height(), width()});
}

absl::Status Canvas::FlipHorizontally() {
  if (leads()) {
    ABSL_RETURN_IF_ERROR(
        sample_.annotations.Flip(/*horizontally=*/true, {height(), width()}));
  }
  return image_->FlipHorizontally();
}

absl::Status Canvas::FlipVertically() {
  if (leads()) {
    ABSL_RETURN_IF_ERROR(
        sample_.annotations.Flip(/*horizontally=*/false, {height(), width()}));
  }
  return image_->FlipVertically();
}

absl::Status Canvas::Transpose() {
  ABSL_RETURN_IF_ERROR(RequireImage());
  SampleSpec result = spec();
  std::swap(result.dims[result.rank - 2], result.dims[result.rank - 1]);
  ABSL_RETURN_IF_ERROR(CheckKernel(result));
  return image_->Transpose();
}

absl::Status Canvas::Resize(int64_t height, int64_t width,
                            const ResizeFilter& filter) {
  const internal::Annotations::Size before = {image_->height(),
                                              image_->width()};
  ABSL_RETURN_IF_ERROR(image_->Resize(height, width, filter));
  return leads() ? sample_.annotations.Resize(before, {height, width}, filter)
                 : absl::OkStatus();
}

absl::Status Canvas::Warp(const WarpPlan& plan, absl::Span<const double> fill,
                          bool to_corner) {
  const internal::Annotations::Size before = {height(), width()};
  ABSL_RETURN_IF_ERROR(image_->Warp(plan, fill));
  return leads() ? sample_.annotations.Warp(plan, before, to_corner)
                 : absl::OkStatus();
}

absl::StatusOr<std::vector<Box>> Canvas::Boxes() {
  return leads() ? sample_.annotations.Corners() : std::vector<Box>();
}

absl::Status Canvas::KeepObjects(absl::Span<const int64_t> objects) {
  return leads() && has_boxes() ? sample_.annotations.KeepObjects(objects)
                                : absl::OkStatus();
}

absl::Status Canvas::EmptyBoxes(absl::Span<const int64_t> objects) {
  return leads() ? sample_.annotations.EmptyBoxes(objects) : absl::OkStatus();
}

absl::Status Canvas::ConvertBoxes(BoxFormat format) {
  return sample_.annotations.ConvertBoxes(format);
}

// Fails unless the annotations still fit after a step's own kernel.
absl::Status Canvas::CheckKernel(const SampleSpec& result) const {
  const FieldInfo* placed = sample_.annotations.FirstPlaced();
  if (placed == nullptr) return absl::OkStatus();
  const bool keeps_size = result.rank >= 2 &&
                          result.dims[result.rank - 2] == height() &&
                          result.dims[result.rank - 1] == width();
  if (!step_moves_pixels_ && keeps_size) return absl::OkStatus();
  return internal::CannotFollow(*placed, keeps_size);
}

absl::StatusOr<std::byte*> Canvas::Edit() {
  ABSL_RETURN_IF_ERROR(CheckKernel(spec()));
  return image_->Edit();
}

absl::Status Canvas::Replace(const SampleView& view) {
  ABSL_RETURN_IF_ERROR(CheckKernel(view.spec));
  return image_->Replace(view);
}

absl::Status Canvas::Rewrite(
    const SampleSpec& result,
    absl::FunctionRef<absl::Status(const SampleView&, std::byte*)> write) {
  ABSL_ASSIGN_OR_RETURN(const int64_t bytes,
                        CheckedByteSize(result.shape(), SizeOf(result.dtype)));
  ABSL_RETURN_IF_ERROR(CheckKernel(result));
  std::byte* out = nullptr;
  if (has_pixels()) {
    ABSL_ASSIGN_OR_RETURN(const SampleView in, image_->ContiguousPixels());
    ABSL_ASSIGN_OR_RETURN(out, scratch().Allocate(bytes));
    ABSL_RETURN_IF_ERROR(write(in, out));
  }
  return image_->Replace(SampleView::RowMajor(result, out));
}

}  // namespace headrace
