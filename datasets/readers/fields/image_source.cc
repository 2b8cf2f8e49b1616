// Images and masks from image files.

#include <memory>
#include <utility>

#include "headrace/core/warning.h"
#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/readers/fields/mask_converter.h"
#include "headrace/datasets/readers/fields/path_list.h"
#include "headrace/datasets/readers/photos/image_opener.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace {
namespace {

using internal::ImageOpener;
using internal::MaskConverter;

class ImageFileSource final : public FieldSource {
 public:
  ImageFileSource(FileListPtr files, const PhotoOptions& options,
                  ImageOpener opener)
      : FieldSource(ImageOpener::Field(options), std::move(files)),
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

// Some tools save ids as three equal colours. Other colours are no ids.
absl::Status RequireGrey(const SampleView& image) {
  const int size = SizeOf(image.spec.dtype);
  for (int64_t c = 1; c < image.spec.channels(); ++c) {
    for (int64_t y = 0; y < image.spec.height(); ++y) {
      const std::byte* pixel = image.data + y * image.strides[1];
      for (int64_t x = 0; x < image.spec.width();
           ++x, pixel += image.strides[2]) {
        const std::byte* other = pixel + c * image.strides[0];
        if (pixel[0] == other[0] && pixel[size - 1] == other[size - 1])
          continue;
        return DataLoss(
            "a mask holds ids, as grey or a palette's indices, but "
            "this has a colour in row ",
            y, ", column ", x);
      }
    }
  }
  return absl::OkStatus();
}

class DeferredMask final : public DeferredImage {
 public:
  DeferredMask(std::unique_ptr<internal::ImageDecoder> decoder,
               const MaskConverter& converter, std::string name)
      : decoder_(std::move(decoder)),
        converter_(converter),
        name_(std::move(name)) {}

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    absl::StatusOr<SampleView> mask = Whole(scratch);
    if (!mask.ok()) return WithContext(mask.status(), name_);
    mask->data +=
        region.top * mask->strides[1] + region.left * mask->strides[2];
    mask->spec.dims = {1, region.height, region.width};
    return mask;
  }

 private:
  // All of it, so that whether it fails does not depend on a crop.
  absl::StatusOr<SampleView> Whole(Scratch& scratch) {
    ABSL_ASSIGN_OR_RETURN(SampleView stored, decoder_->DecodeStored(scratch));
    ABSL_RETURN_IF_ERROR(RequireGrey(stored));
    stored.spec.dims[0] = 1;
    return converter_.Convert(stored, scratch);
  }

  const std::unique_ptr<internal::ImageDecoder> decoder_;
  const MaskConverter& converter_;
  const std::string name_;
};

class MaskFileSource final : public FieldSource {
 public:
  MaskFileSource(FieldInfo info, FileListPtr files, MaskConverter converter,
                 int64_t max_pixels)
      : FieldSource(std::move(info), std::move(files)),
        converter_(std::move(converter)),
        max_pixels_(max_pixels) {}

  absl::Status Read(int64_t index, const Tensor& file,
                    SampleSlot& slot) const override {
    std::string name = files()->Name(index);
    internal::DecoderOr decoder =
        internal::OpenDecoder(AsText(file), max_pixels_);
    if (!decoder.ok()) return WithContext(decoder.status(), name);
    if (AsText(file).starts_with("\xff\xd8")) {
      Warn(
          "some masks are JPEG files, whose compression makes up values near "
          "edges. Save them as PNG, or map their values with ids");
    }
    const SampleSpec spec = {
        info().dtype, 2, {(*decoder)->height(), (*decoder)->width()}};
    slot.Defer(spec, std::make_unique<DeferredMask>(
                         *std::move(decoder), converter_, std::move(name)));
    return absl::OkStatus();
  }

 private:
  const MaskConverter converter_;
  const int64_t max_pixels_;
};

}  // namespace

FileListPtr FilesAt(const std::vector<std::string>& paths) {
  return std::make_shared<internal::PathList>(paths);
}

absl::StatusOr<FieldSourcePtr> ImageSource(FileListPtr files,
                                           const PhotoOptions& options) {
  const Digest place = Digest().Add("field").Add(files->Place());
  ABSL_ASSIGN_OR_RETURN(
      ImageOpener opener,
      ImageOpener::Create(options, files->size(), {place, place},
                          files->Fingerprint()));
  return std::make_shared<ImageFileSource>(std::move(files), options,
                                           std::move(opener));
}

absl::StatusOr<FieldSourcePtr> MaskSource(FileListPtr files,
                                          const MaskOptions& options,
                                          int64_t max_pixels) {
  FieldInfo info = {.role = Role::kMask,
                    .dtype = options.dtype.value_or(DType::kUInt8),
                    .shape = {kVaries, kVaries},
                    .fill = options.fill};
  ABSL_ASSIGN_OR_RETURN(MaskConverter converter,
                        MaskConverter::Create(options, info.dtype));
  return std::make_shared<MaskFileSource>(std::move(info), std::move(files),
                                          std::move(converter), max_pixels);
}

}  // namespace headrace
