#include "headrace/datasets/readers/fields/mask_file.h"

#include <memory>
#include <utility>

#include <algorithm>
#include "headrace/core/warning.h"
#include "headrace/datasets/codecs/image/decoder.h"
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

class DeferredMask final : public DeferredImage {
 public:
  DeferredMask(std::unique_ptr<ImageDecoder> decoder,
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
    if (const int64_t bands = stored.spec.channels(); bands == 2 || bands == 4)
      --stored.spec.dims[0];  // Alpha.
    ABSL_RETURN_IF_ERROR(RequireGrey(stored));
    stored.spec.dims[0] = 1;
    return converter_.Convert(stored, scratch);
  }

  const std::unique_ptr<ImageDecoder> decoder_;
  const MaskConverter& converter_;
  const std::string name_;
};

}  // namespace

absl::Status OpenMaskFile(const Tensor& file, const MaskConverter& converter,
                          int64_t max_pixels, std::string name,
                          SampleSlot& slot) {
  DecoderOr decoder = OpenDecoder(AsText(file), max_pixels);
  if (!decoder.ok()) return WithContext(decoder.status(), name);
  if (AsText(file).starts_with("\xff\xd8")) {
    Warn(
        "some masks are JPEG files, whose compression makes up values near "
        "edges. Save them as PNG, or map their values with ids");
  }
  const SampleSpec spec = {
      converter.dtype(), 2, {(*decoder)->height(), (*decoder)->width()}};
  slot.Defer(spec, std::make_unique<DeferredMask>(*std::move(decoder),
                                                  converter, std::move(name)));
  return absl::OkStatus();
}

}  // namespace headrace::internal
