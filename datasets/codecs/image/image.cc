#include "headrace/datasets/codecs/image/image.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "absl/strings/match.h"
#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/orientation.h"

namespace headrace {
namespace {

using internal::ImageDecoder;

// Copies a view whose pixels are three adjacent bytes.
void PackRgb(const SampleView& view, std::byte* out) {
  const int64_t width = view.spec.width();
  for (int64_t y = 0; y < view.spec.height(); ++y, out += width * 3) {
    const std::byte* row = view.data + y * view.strides[1];
    if (view.strides[2] == 3) {
      std::memcpy(out, row, width * 3);
    } else {
      for (int64_t x = 0; x < width; ++x)
        std::memcpy(out + x * 3, row + x * view.strides[2], 3);
    }
  }
}

absl::Status Named(const absl::Status& status, std::string_view name) {
  return name.empty() ? status : WithContext(status, name);
}

class UprightImage final : public DeferredImage {
 public:
  UprightImage(std::unique_ptr<ImageDecoder> stored, int orientation,
               std::string name)
      : stored_(std::move(stored)),
        orientation_(orientation),
        name_(std::move(name)) {}

  SampleSpec spec() const {
    int64_t height = stored_->height(), width = stored_->width();
    if (orientation_.transposed()) std::swap(height, width);
    return SampleSpec::Image(DType::kUInt8, 3, height, width);
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    const absl::StatusOr<SampleView> stored = stored_->Decode(
        orientation_.ToStored(region, stored_->height(), stored_->width()),
        scratch);
    if (!stored.ok()) return Named(stored.status(), name_);
    const SampleView upright = orientation_.ToUpright(*stored);
    if (upright.strides[2] == 3) return upright;
    ABSL_ASSIGN_OR_RETURN(std::byte * packed,
                          scratch.Allocate(upright.spec.byte_size()));
    PackRgb(upright, packed);
    return SampleView::Interleaved(upright.spec, packed, region.width * 3);
  }

 private:
  std::unique_ptr<ImageDecoder> stored_;
  internal::Orientation orientation_;
  std::string name_;
};

}  // namespace

absl::StatusOr<EncodedImage> OpenImage(std::string_view file,
                                       const ImageOptions& options,
                                       std::string name) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  internal::DecoderOr decoder = internal::OpenDecoder(file, options.max_pixels);
  if (!decoder.ok()) return Named(decoder.status(), name);
  if (options.draft) (*decoder)->Reduce(*options.draft);
  const int orientation =
      options.exif_orientation ? (*decoder)->Orientation() : 1;
  auto image = std::make_unique<UprightImage>(*std::move(decoder), orientation,
                                              std::move(name));
  const SampleSpec spec = image->spec();
  return EncodedImage{spec, std::move(image)};
}

absl::StatusOr<Tensor> DecodeImage(std::string_view file,
                                   const ImageOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const EncodedImage image, OpenImage(file, options));
  const int64_t height = image.spec.height(), width = image.spec.width();
  Scratch scratch;
  ABSL_ASSIGN_OR_RETURN(const SampleView view,
                        image.pixels->Decode({0, 0, height, width}, scratch));
  ABSL_ASSIGN_OR_RETURN(Tensor hwc,
                        Tensor::Allocate(DType::kUInt8, {height, width, 3}));
  PackRgb(view, hwc.mutable_data());
  return hwc;
}

bool HasImageExtension(std::string_view file_name) {
  static constexpr std::string_view kExtensions[] = {
      ".jpg", ".jpeg", ".png", ".webp", ".bmp", ".ppm",
      ".pgm", ".pbm",  ".pnm", ".tif",  ".tiff"};
  return std::ranges::any_of(
      kExtensions, [file_name](std::string_view extension) {
        return absl::EndsWithIgnoreCase(file_name, extension);
      });
}

}  // namespace headrace
