#include "headrace/datasets/readers/annotations/coco_sources.h"

#include <cstring>
#include <utility>

#include "headrace/kernels/transpose/copy.h"

namespace headrace::internal {
namespace {

class SizedImages final : public FieldSource {
 public:
  SizedImages(FieldSourcePtr images, FieldSourcePtr turned,
              std::shared_ptr<const CocoImages> stated, bool has_objects)
      : FieldSource(images->info(), images->files()),
        images_(std::move(images)),
        turned_(std::move(turned)),
        stated_(std::move(stated)),
        has_objects_(has_objects) {}

  absl::Status Read(int64_t index, const Tensor& file,
                    SampleSlot& slot) const override {
    ABSL_RETURN_IF_ERROR(images_->Read(index, file, slot));
    const auto [id, height, width] = stated_->stated[index];
    const SampleSpec found = slot.spec();
    if (height != width && found.height() == width && found.width() == height)
      ABSL_RETURN_IF_ERROR(turned_->Read(index, file, slot));
    if (!has_objects_ || height == 0 || width == 0 ||
        (slot.spec().height() == height && slot.spec().width() == width))
      return absl::OkStatus();
    return DataLoss(files()->Name(index), ": it is ", found.height(), " by ",
                    found.width(), ", but ", stated_->file_name, " says ",
                    height, " by ", width,
                    "; give the photo that was labelled, or correct that size");
  }

  bool reduces_images() const override { return images_->reduces_images(); }

 private:
  const FieldSourcePtr images_, turned_;
  const std::shared_ptr<const CocoImages> stated_;
  const bool has_objects_;
};

class DeferredOutlines final : public DeferredImage {
 public:
  DeferredOutlines(absl::Span<const coco::Outline> outlines, StatedImage image)
      : outlines_(outlines), image_(image) {}

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    const auto [id, height, width] = image_;
    const SampleSpec spec = SampleSpec::Image(
        DType::kUInt8, std::ssize(outlines_), region.height, region.width);
    ABSL_ASSIGN_OR_RETURN(std::byte* const masks,
                          scratch.Allocate(spec.byte_size()));
    ABSL_ASSIGN_OR_RETURN(std::byte* const columns,
                          scratch.Allocate(height * width));
    const Tensor wanted = SampleView{
        {DType::kUInt8, 2, {region.height, region.width}},
        columns + region.left * height + region.top,
        {1, height}}.AsTensor();
    for (size_t i = 0; i < outlines_.size(); ++i) {
      std::memset(columns + region.left * height, 0, region.width * height);
      outlines_[i].Paint(height, width, reinterpret_cast<uint8_t*>(columns));
      CopyToRowMajor(wanted, masks + i * wanted.size());
    }
    return SampleView::RowMajor(spec, masks);
  }

  std::unique_ptr<DeferredImage> Layer(int64_t index) const override {
    return std::make_unique<DeferredOutlines>(outlines_.subspan(index, 1),
                                              image_);
  }

 private:
  const absl::Span<const coco::Outline> outlines_;
  const StatedImage image_;
};

class Outlines final : public FieldSource {
 public:
  Outlines(std::vector<coco::Outline> outlines,
           std::shared_ptr<const std::vector<int64_t>> offsets,
           std::shared_ptr<const CocoImages> images)
      : FieldSource({.role = Role::kMask, .shape = {kVaries, kVaries, kVaries}},
                    std::ssize(images->stated)),
        outlines_(std::move(outlines)),
        offsets_(std::move(offsets)),
        images_(std::move(images)) {}

  absl::Span<const coco::Outline> Of(int64_t index) const {
    const int64_t first = (*offsets_)[index];
    return absl::MakeSpan(outlines_).subspan(first,
                                             (*offsets_)[index + 1] - first);
  }

  absl::Status Read(int64_t index, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    const StatedImage& image = images_->stated[index];
    slot.Defer(SampleSpec::Image(DType::kUInt8, std::ssize(Of(index)),
                                 image.height, image.width),
               std::make_unique<DeferredOutlines>(Of(index), image));
    return absl::OkStatus();
  }

 private:
  const std::vector<coco::Outline> outlines_;
  const std::shared_ptr<const std::vector<int64_t>> offsets_;
  const std::shared_ptr<const CocoImages> images_;
};

absl::Status CheckMasks(absl::Span<const coco::Outline> outlines,
                        const StatedImage& image, int64_t max_pixels) {
  // Either takes about a second to paint.
  constexpr int64_t kMostMasksOfMaxPixels = 16, kMostWork = int64_t{1} << 26;
  if (image.height == 0 || image.width == 0)
    return DataLoss("masks need its height and width");
  if (std::ssize(outlines) >
      kMostMasksOfMaxPixels * max_pixels / (image.height * image.width)) {
    return DataLoss("its ", outlines.size(), " masks have more than ",
                    kMostMasksOfMaxPixels, " times max_pixels=", max_pixels);
  }
  int64_t work = 0;
  for (const coco::Outline& outline : outlines) {
    ABSL_RETURN_IF_ERROR(outline.CheckSize(image.height, image.width));
    work += outline.Work();
    if (work > kMostWork)
      return DataLoss("its polygons are over 13 million pixels long");
  }
  return absl::OkStatus();
}

}  // namespace

FieldSourcePtr WithStatedSizes(FieldSourcePtr images, FieldSourcePtr turned,
                               std::shared_ptr<const CocoImages> stated,
                               bool has_objects) {
  return std::make_shared<SizedImages>(std::move(images), std::move(turned),
                                       std::move(stated), has_objects);
}

absl::StatusOr<FieldSourcePtr> OutlineSource(
    std::vector<coco::Outline> outlines,
    std::shared_ptr<const std::vector<int64_t>> offsets,
    const std::shared_ptr<const CocoImages>& images, int64_t max_pixels) {
  const auto source = std::make_shared<Outlines>(std::move(outlines),
                                                 std::move(offsets), images);
  for (int64_t i = 0; i < source->size(); ++i) {
    const StatedImage& image = images->stated[i];
    if (const absl::Status status =
            CheckMasks(source->Of(i), image, max_pixels);
        !status.ok())
      return WithContext(status, absl::StrCat(images->file_name, ": image ",
                                              images->IdOf(image.id)));
  }
  return source;
}

}  // namespace headrace::internal
