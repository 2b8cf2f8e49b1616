// Images and masks from image files.

#include <memory>
#include <utility>

#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/sources/image_opener.h"
#include "headrace/datasets/sources/mask_converter.h"
#include "headrace/datasets/sources/mask_file.h"
#include "headrace/datasets/sources/path_list.h"

namespace headrace {
namespace {

using internal::ImageOpener;
using internal::MaskConverter;

class ImageFileSource final : public FieldSource {
 public:
  ImageFileSource(FileListPtr files, const PhotoOptions& options,
                  ImageOpener opener)
      : FieldSource(opener.field(), std::move(files)),
        opener_(std::move(opener)),
        drafts_(options.image.draft.has_value()) {}

  absl::Status Read(int64_t index, const Tensor& file,
                    SampleSlot& slot) const override {
    return opener_.Open(index, file, files()->Name(index), slot);
  }
  bool reduces_images() const override { return drafts_; }

 private:
  const ImageOpener opener_;
  const bool drafts_;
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
  const Digest place = Digest().Add("field").Add(files->Place());
  ABSL_ASSIGN_OR_RETURN(ImageOpener opener,
                        ImageOpener::Create(
                            options, files->size(),
                            [&files](int64_t i) { return files->Fetch(i); },
                            {place, place}, files->Fingerprint(),
                            [&files](int64_t i) { return files->Name(i); }));
  return std::make_shared<ImageFileSource>(std::move(files), options,
                                           std::move(opener));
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
