#include "headrace/datasets/sources/mask_file.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/orientation.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace::internal {
namespace {

// Some tools save ids as three equal colours. Other colours are no ids.
absl::Status RequireGrey(const SampleView& image) {
  const int size = SizeOf(image.spec.dtype);
  for (int64_t c = 1; c < image.spec.channels(); ++c) {
    for (int64_t y = 0; y < image.spec.height(); ++y) {
      const std::byte* pixel = image.data + y * image.strides[1];
      for (int64_t x = 0; x < image.spec.width();
           ++x, pixel += image.strides[2]) {
        const std::byte* other = pixel + c * image.strides[0];
        if (std::equal(pixel, pixel + size, other)) continue;
        return DataLoss(
            "a mask holds ids, as grey or a palette's indices, but "
            "this has a colour in row ",
            y, ", column ", x);
      }
    }
  }
  return absl::OkStatus();
}

// A threshold needs no exact grey, which lossy formats do not keep. It sees
// each pixel's brightest colour.
absl::StatusOr<SampleView> Brightest(const SampleView& image,
                                     Scratch& scratch) {
  const SampleSpec spec = SampleSpec::Image(
      DType::kUInt8, 1, image.spec.height(), image.spec.width());
  ABSL_ASSIGN_OR_RETURN(std::byte* const values, scratch.Allocate(spec.size()));
  std::byte* out = values;
  for (int64_t y = 0; y < spec.height(); ++y) {
    const std::byte* pixel = image.data + y * image.strides[1];
    for (int64_t x = 0; x < spec.width(); ++x, pixel += image.strides[2])
      *out++ = std::max(
          {pixel[0], pixel[image.strides[0]], pixel[2 * image.strides[0]]});
  }
  return SampleView::RowMajor(spec, values);
}

absl::Status CheckLoss(const ImageDecoder& decoder,
                       const MaskOptions& options) {
  if (options.threshold || options.allow_lossy || !decoder.is_lossy())
    return absl::OkStatus();
  return DataLoss(
      "this mask has a lossy format, such as JPEG, which makes up classes "
      "along "
      "edges. If it has two classes, threshold=128 makes values from 128 up 1 "
      "and the others 0; otherwise save the original as PNG");
}

class DeferredMask final : public DeferredImage {
 public:
  DeferredMask(std::unique_ptr<ImageDecoder> decoder, Orientation orientation,
               const MaskConverter& converter, std::string name)
      : decoder_(std::move(decoder)),
        orientation_(orientation),
        converter_(converter),
        name_(std::move(name)) {}

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    const absl::StatusOr<SampleView> mask = Whole(scratch);
    if (!mask.ok()) return WithContext(mask.status(), name_);
    return mask->Cropped(region);
  }

 private:
  // All of it, so that whether it fails does not depend on a crop.
  absl::StatusOr<SampleView> Whole(Scratch& scratch) {
    ABSL_ASSIGN_OR_RETURN(SampleView stored, decoder_->DecodeStored(scratch));
    if (const int64_t bands = stored.spec.channels(); bands == 2 || bands == 4)
      --stored.spec.dims[0];  // Alpha.
    if (converter_.options().threshold && stored.spec.channels() == 3 &&
        stored.spec.dtype == DType::kUInt8) {
      ABSL_ASSIGN_OR_RETURN(stored, Brightest(stored, scratch));
    }
    ABSL_RETURN_IF_ERROR(RequireGrey(stored));
    stored.spec.dims[0] = 1;
    return converter_.Convert(orientation_.ToUpright(stored), scratch);
  }

  const std::unique_ptr<ImageDecoder> decoder_;
  const Orientation orientation_;
  const MaskConverter& converter_;
  const std::string name_;
};

}  // namespace

absl::Status CheckMaskFormat(const Tensor& file, const MaskConverter& converter,
                             int64_t max_pixels) {
  const DecoderOr decoder =
      OpenDecoder(AsText(file), max_pixels, Reading::kFirstPage);
  return decoder.ok() ? CheckLoss(**decoder, converter.options())
                      : absl::OkStatus();
}

absl::Status OpenMaskFile(const Tensor& file, const MaskConverter& converter,
                          int64_t max_pixels, std::string name,
                          SampleSlot& slot, bool exif_orientation) {
  DecoderOr decoder = OpenDecoder(AsText(file), max_pixels, Reading::kOnlyPage);
  ABSL_RETURN_IF_ERROR(
      WithContext(decoder.ok() ? CheckLoss(**decoder, converter.options())
                               : decoder.status(),
                  name));
  const Orientation orientation(exif_orientation ? (*decoder)->Orientation()
                                                 : 1);
  SampleSpec spec = {
      converter.dtype(), 2, {(*decoder)->height(), (*decoder)->width()}};
  if (orientation.transposed()) std::swap(spec.dims[0], spec.dims[1]);
  slot.Defer(spec,
             std::make_unique<DeferredMask>(*std::move(decoder), orientation,
                                            converter, std::move(name)));
  return absl::OkStatus();
}

}  // namespace headrace::internal
