#include "headrace/datasets/transforms/canvas/canvas.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"

namespace headrace {

using internal::Plane;

Canvas::Canvas()
    : own_slot_(std::make_unique<SampleSlot>()),
      planes_(1),
      first_image_(planes_.data()),
      image_(first_image_) {
  Clear();
}

absl::Status Canvas::Begin(SampleSlot& slot, absl::Span<const FieldInfo> fields,
                           std::optional<DType> dtype, bool has_pixels,
                           std::vector<std::string>* trace, bool is_default) {
  const auto start = [&](size_t i, std::optional<DType> output) {
    const internal::SlotEntry& entry = slot.entries_[i];
    return planes_[i].Start(
        {entry.view,
         entry.view.data == nullptr ? entry.deferred.get() : nullptr,
         &slot.scratch_, output, has_pixels,
         entry.deferred != nullptr ? entry.deferred->has_alpha()
                                   : entry.view.has_alpha,
         is_default && output});
  };
  slot_ = &slot;
  trace_ = trace;
  if (fields.empty() && fields_.empty()) return start(0, dtype);

  // Drops any work that was kept for a pair.
  ABSL_RETURN_IF_ERROR(
      planes_[0].Start({{}, nullptr, &slot.scratch_, {}, false}));
  fields_ = fields;
  planes_.resize(std::max(fields.size(), planes_.size()));
  images_.clear();
  annotations_.Clear();
  first_image_ = image_ = planes_.data();
  if (fields.empty()) return start(0, dtype);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].role == Role::kText) continue;
    const bool is_image = fields[i].role == Role::kImage;
    ABSL_RETURN_IF_ERROR(start(i, is_image ? dtype : std::nullopt));
    if (is_image) {
      images_.push_back(&planes_[i]);
      first_image_ = image_ = images_.front();
    } else if (!fields[i].is_passive()) {
      annotations_.Add(fields[i], planes_[i]);
    }
  }
  return absl::OkStatus();
}

absl::Status Canvas::Start(const Dataset& dataset, int64_t index,
                           const Tensor* fetched) {
  ABSL_RETURN_IF_ERROR(dataset.Load(index, *own_slot_, fetched));
  return Begin(*own_slot_, dataset.info().fields, dataset.info().dtype.value,
               /*has_pixels=*/true, nullptr, !dataset.info().dtype.is_stated);
}

absl::Status Canvas::Start(const SampleView& view, std::optional<DType> dtype) {
  ABSL_RETURN_IF_ERROR(StartWithoutPixels({}, std::nullopt, nullptr));
  own_slot_->Show(view);
  return Begin(*own_slot_, {}, dtype, /*has_pixels=*/true, nullptr);
}

absl::Status Canvas::Start(const SampleSpec& image,
                           std::unique_ptr<DeferredImage> decoder,
                           std::optional<DType> dtype) {
  ABSL_RETURN_IF_ERROR(StartWithoutPixels({}, std::nullopt, nullptr));
  own_slot_->Defer(image, std::move(decoder));
  return Begin(*own_slot_, {}, dtype, /*has_pixels=*/true, nullptr);
}

absl::Status Canvas::StartWithoutPixels(const SampleSpec& spec,
                                        std::optional<DType> dtype,
                                        std::vector<std::string>* trace) {
  own_slot_->Empty(0);
  own_slot_->Show({spec});
  return Begin(*own_slot_, {}, dtype, /*has_pixels=*/false, trace);
}

void Canvas::Clear() {
  StartWithoutPixels({}, std::nullopt, nullptr).IgnoreError();
  own_slot_->fetched_.reset();
}

absl::Status Canvas::Apply(absl::FunctionRef<absl::Status()> step,
                           bool moves_pixels,
                           absl::FunctionRef<std::string()> text) {
  const bool nested = std::exchange(in_step_, true);
  const bool outer_moves = std::exchange(step_moves_pixels_, moves_pixels);
  const absl::Cleanup leave = [&] {
    in_step_ = nested;
    step_moves_pixels_ = outer_moves;
    if (!nested) image_ = first_image_;
  };
  if (!nested && trace_ != nullptr) trace_->push_back(text());
  if (nested || images_.size() <= 1) return step();
  for (Plane* image : images_) {
    image_ = image;
    ABSL_RETURN_IF_ERROR(step());
  }
  return absl::OkStatus();
}

absl::Status Canvas::CompareSizes() const {
  for (const Plane* image : images_) {
    if (image->height() == first_image_->height() &&
        image->width() == first_image_->width())
      continue;
    return InvalidArgument("a random step needs images of one size, but ",
                           Quoted(fields_[first_image_ - planes_.data()].name),
                           " is ", FormatShape(first_image_->spec().shape()),
                           " and ",
                           Quoted(fields_[image - planes_.data()].name), " is ",
                           FormatShape(image->spec().shape()));
  }
  return absl::OkStatus();
}

int Canvas::PendingOrientation(ExifReader reader) const {
  const auto& file = slot_->entries_[image_ - planes_.data()].deferred;
  return file == nullptr || annotations_.FirstPlaced() != nullptr
             ? 1
             : file->PendingOrientation(reader);
}

absl::Status Canvas::Crop(const Region& region) {
  if (!leads()) return image_->Crop(region);
  ABSL_RETURN_IF_ERROR(image_->Crop(region));
  return annotations_.Crop(region);
}

absl::Status Canvas::Pad(const Margins& margins, Border border,
                         absl::Span<const double> fill) {
  if (!leads()) return image_->Pad(margins, border, fill);
  ABSL_RETURN_IF_ERROR(image_->Pad(margins, border, fill));
  return annotations_.Pad(margins, border, {height(), width()});
}

absl::Status Canvas::FlipHorizontally() {
  if (leads()) {
    ABSL_RETURN_IF_ERROR(
        annotations_.Flip(/*horizontally=*/true, {height(), width()}));
  }
  return image_->FlipHorizontally();
}

absl::Status Canvas::FlipVertically() {
  if (leads()) {
    ABSL_RETURN_IF_ERROR(
        annotations_.Flip(/*horizontally=*/false, {height(), width()}));
  }
  return image_->FlipVertically();
}

absl::Status Canvas::Resize(int64_t height, int64_t width,
                            const ResizeFilter& filter) {
  const internal::Annotations::Size before = {image_->height(),
                                              image_->width()};
  ABSL_RETURN_IF_ERROR(image_->Resize(height, width, filter));
  return leads() ? annotations_.Resize(before, {height, width}, filter)
                 : absl::OkStatus();
}

absl::Status Canvas::Warp(const WarpPlan& plan, absl::Span<const double> fill,
                          bool to_corner) {
  const internal::Annotations::Size before = {height(), width()};
  ABSL_RETURN_IF_ERROR(image_->Warp(plan, fill));
  return leads() ? annotations_.Warp(plan, before, to_corner)
                 : absl::OkStatus();
}

absl::StatusOr<std::vector<Box>> Canvas::Boxes() {
  return leads() ? annotations_.Corners() : std::vector<Box>();
}

absl::Status Canvas::KeepObjects(absl::Span<const int64_t> objects) {
  return leads() && has_boxes() ? annotations_.KeepObjects(objects)
                                : absl::OkStatus();
}

absl::Status Canvas::EmptyBoxes(absl::Span<const int64_t> objects) {
  return leads() ? annotations_.EmptyBoxes(objects) : absl::OkStatus();
}

absl::Status Canvas::ConvertBoxes(BoxFormat format) {
  return annotations_.ConvertBoxes(format);
}

// Fails unless the annotations still fit after a step's own kernel.
absl::Status Canvas::CheckKernel(const SampleSpec& result) const {
  const FieldInfo* placed = annotations_.FirstPlaced();
  if (placed == nullptr) return absl::OkStatus();
  const bool keeps_size = result.rank >= 2 &&
                          result.dims[result.rank - 2] == height() &&
                          result.dims[result.rank - 1] == width();
  if (!step_moves_pixels_ && keeps_size) return absl::OkStatus();
  return internal::Marked(
      InvalidArgument("it writes pixels by itself, so the field ",
                      Quoted(placed->name), " cannot follow it",
                      keeps_size
                          ? ". A step that moves no pixel can say so: with "
                            "moves_pixels=False, or in C++ with kMovesPixels"
                          : ""),
      internal::Mistake::kField);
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

absl::Status Canvas::FinishImages(bool channels_last) {
  if (fields_.empty()) return image_->Finish(channels_last);
  for (Plane* image : images_)
    ABSL_RETURN_IF_ERROR(image->Finish(channels_last));
  return absl::OkStatus();
}

absl::StatusOr<SampleSpec> Canvas::Finish(bool channels_last) {
  ABSL_RETURN_IF_ERROR(FinishImages(channels_last));
  return image_->written_spec();
}

double Canvas::TakeDecodeSeconds() {
  double seconds = 0;
  for (Plane& plane : planes_) seconds += plane.TakeDecodeSeconds();
  return seconds;
}

}  // namespace headrace
