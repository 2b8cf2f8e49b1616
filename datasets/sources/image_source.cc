// Images and masks from image files.

#include <memory>
#include <utility>

#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/sources/image_field.h"
#include "headrace/datasets/sources/mask_converter.h"
#include "headrace/datasets/sources/mask_file.h"
#include "headrace/datasets/sources/path_list.h"
#include "headrace/datasets/sources/pixel_cache.h"

namespace headrace {
namespace {

using internal::MaskConverter;

class ImageFileSource final : public FieldSource {
 public:
  // `cache` may be null.
  ImageFileSource(FieldInfo info, FileListPtr files,
                  const PhotoOptions& options,
                  std::unique_ptr<internal::SlotFile> cache)
      : FieldSource(std::move(info), std::move(files)),
        options_(options.image),
        checks_every_depth_(options.checks_every_depth),
        cache_(std::move(cache)),
        entry_points_(std::make_unique<internal::EntryPointStore>(
            size(), options.entry_point_bytes)) {}

  absl::Status Read(int64_t index, const Tensor& file,
                    SampleSlot& slot) const override {
    const std::string name = files()->Name(index);
    ABSL_ASSIGN_OR_RETURN(EncodedImage image,
                          internal::OpenImage(AsText(file), options_, name,
                                              entry_points_.get(), index));
    // The storage may have been down when the dataset was opened.
    if (index == 0 || checks_every_depth_)
      ABSL_RETURN_IF_ERROR(internal::CheckDepth(options_, image, name));
    const SampleSpec spec = image.spec;
    if (spec.dtype != info().dtype || spec.channels() != info().shape[0]) {
      return DataLoss(name, ": it has ", spec.channels(), " bands of ",
                      NameOf(spec.dtype), ", but the first image has ",
                      info().shape[0], " of ", NameOf(info().dtype));
    }
    slot.Defer(spec, cache_ != nullptr
                         ? internal::ThroughPixelCache(
                               *cache_, index, AsText(file), std::move(image))
                         : std::move(image.pixels));
    return absl::OkStatus();
  }

  bool reduces_images() const override { return options_.draft.has_value(); }

 private:
  const ImageOptions options_;
  const bool checks_every_depth_;
  const std::unique_ptr<internal::SlotFile> cache_;
  const std::unique_ptr<internal::EntryPointStore> entry_points_;
};

class MaskFileSource final : public FieldSource {
 public:
  MaskFileSource(FieldInfo info, FileListPtr files, MaskConverter converter,
                 int64_t max_pixels, bool exif_orientation)
      : FieldSource(std::move(info), std::move(files)),
        converter_(std::move(converter)),
        max_pixels_(max_pixels),
        exif_orientation_(exif_orientation) {}

  absl::Status Read(int64_t index, const Tensor& file,
                    SampleSlot& slot) const override {
    return internal::OpenMaskFile(file, converter_, max_pixels_,
                                  files()->Name(index), slot,
                                  exif_orientation_);
  }

 private:
  const MaskConverter converter_;
  const int64_t max_pixels_;
  const bool exif_orientation_;
};

}  // namespace

absl::StatusOr<FileListPtr> FilesAt(const std::vector<std::string>& paths,
                                    const PhotoOptions& options) {
  ABSL_ASSIGN_OR_RETURN(internal::PathList list,
                        internal::PathList::Open(paths, options));
  return std::make_shared<internal::PathList>(std::move(list));
}

absl::StatusOr<FieldSourcePtr> ImageSource(FileListPtr files,
                                           const PhotoOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  ABSL_ASSIGN_OR_RETURN(FieldInfo field,
                        internal::FieldOfImages(options.image, *files));
  ABSL_ASSIGN_OR_RETURN(auto cache, internal::OpenPixelCache(*files, options));
  return std::make_shared<ImageFileSource>(std::move(field), std::move(files),
                                           options, std::move(cache));
}

absl::StatusOr<FieldSourcePtr> MaskSource(FileListPtr files,
                                          const MaskOptions& options,
                                          int64_t max_pixels,
                                          bool exif_orientation) {
  FieldInfo info = {.role = Role::kMask,
                    .dtype = options.dtype.value_or(DType::kUInt8),
                    .shape = {kVaries, kVaries},
                    .fill = options.fill};
  ABSL_ASSIGN_OR_RETURN(MaskConverter converter,
                        MaskConverter::Create(options, info.dtype));
  // A loader that skips bad samples would otherwise skip them all.
  if (files->size() > 0) {
    if (const absl::StatusOr<Tensor> first = files->Fetch(0); first.ok()) {
      ABSL_RETURN_IF_ERROR(
          WithContext(internal::CheckMaskFormat(*first, converter, max_pixels),
                      files->Name(0)));
    }
  }
  return std::make_shared<MaskFileSource>(std::move(info), std::move(files),
                                          std::move(converter), max_pixels,
                                          exif_orientation);
}

}  // namespace headrace
