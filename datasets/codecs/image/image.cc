#include "headrace/datasets/codecs/image/image.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/strings/match.h"
#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/orientation.h"
#include "headrace/kernels/color/color.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

using internal::ImageDecoder;

bool IsPacked(const SampleView& view) {
  const int size = SizeOf(view.spec.dtype);
  return view.strides[2] == view.spec.channels() * size &&
         (view.strides[0] == size || view.spec.channels() == 1);
}

// Writes [H,W,C].
void Pack(const SampleView& view, std::byte* out) {
  const SampleSpec& spec = view.spec;
  CopyToRowMajor(
      Tensor::Wrap(view.data, spec.dtype,
                   {spec.height(), spec.width(), spec.channels()},
                   {view.strides[1], view.strides[2], view.strides[0]})
          .value(),
      out);
}

absl::StatusOr<SampleView> ToGray(const SampleView& rgb, Scratch& scratch) {
  const SampleSpec spec =
      SampleSpec::Image(DType::kUInt8, 1, rgb.spec.height(), rgb.spec.width());
  ABSL_ASSIGN_OR_RETURN(uint8_t* const planes,
                        internal::AllocatePixels(scratch, 4 * spec.size()));
  CopyToRowMajor(rgb.AsTensor(), reinterpret_cast<std::byte*>(planes));
  ToGrayscale({planes, 3, spec.size()}, planes + 3 * spec.size());
  return SampleView::RowMajor(spec, planes + 3 * spec.size());
}

absl::Status Named(const absl::Status& status, std::string_view name) {
  return name.empty() ? status : WithContext(status, name);
}

// An image as the options ask for it. Its pixels are packed.
class UprightImage final : public DeferredImage {
 public:
  UprightImage(std::unique_ptr<ImageDecoder> stored,
               const ImageOptions& options, std::string name)
      : stored_(std::move(stored)),
        orientation_(options.exif_orientation ? stored_->Orientation() : 1),
        color_(options.color),
        name_(std::move(name)) {}

  SampleSpec spec() const {
    const int channels = color_ == Color::kGray   ? 1
                         : color_ == Color::kRgba ? 4
                                                  : 3;
    SampleSpec spec =
        color_ == Color::kUnchanged
            ? stored_->StoredSpec()
            : SampleSpec::Image(DType::kUInt8, channels, stored_->height(),
                                stored_->width());
    if (orientation_.transposed()) std::swap(spec.dims[1], spec.dims[2]);
    return spec;
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    const absl::StatusOr<SampleView> stored = InColor(
        orientation_.ToStored(region, stored_->height(), stored_->width()),
        scratch);
    if (!stored.ok()) return Named(stored.status(), name_);
    const SampleView upright = orientation_.ToUpright(*stored);
    if (IsPacked(upright)) return upright;
    ABSL_ASSIGN_OR_RETURN(std::byte * packed,
                          scratch.Allocate(upright.spec.byte_size()));
    Pack(upright, packed);
    return SampleView::Interleaved(upright.spec, packed,
                                   upright.spec.byte_size() / region.height);
  }

 private:
  absl::StatusOr<SampleView> InColor(const Region& region, Scratch& scratch) {
    if (color_ == Color::kRgb) return stored_->Decode(region, scratch);
    if (color_ == Color::kGray) {
      ABSL_ASSIGN_OR_RETURN(const SampleView rgb,
                            stored_->Decode(region, scratch));
      return ToGray(rgb, scratch);
    }
    ABSL_ASSIGN_OR_RETURN(SampleView view,
                          color_ == Color::kRgba
                              ? stored_->DecodeRgba(scratch)
                              : stored_->DecodeStored(scratch));
    view.data += region.top * view.strides[1] + region.left * view.strides[2];
    view.spec = SampleSpec::Image(view.spec.dtype, view.spec.channels(),
                                  region.height, region.width);
    return view;
  }

  std::unique_ptr<ImageDecoder> stored_;
  internal::Orientation orientation_;
  Color color_;
  std::string name_;
};

}  // namespace

absl::StatusOr<EncodedImage> OpenImage(std::string_view file,
                                       const ImageOptions& options,
                                       std::string name) {
  return internal::OpenImage(file, options, std::move(name), nullptr, 0);
}

absl::StatusOr<EncodedImage> internal::OpenImage(std::string_view file,
                                                 const ImageOptions& options,
                                                 std::string name,
                                                 EntryPointStore* store,
                                                 int64_t index) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  internal::DecoderOr decoder = internal::OpenDecoder(file, options.max_pixels);
  if (!decoder.ok()) return Named(decoder.status(), name);
  if (store != nullptr) (*decoder)->UseEntryPoints(*store, index);
  if (options.draft) (*decoder)->Reduce(*options.draft);
  auto image = std::make_unique<UprightImage>(*std::move(decoder), options,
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
  ABSL_ASSIGN_OR_RETURN(
      Tensor hwc, Tensor::Allocate(image.spec.dtype,
                                   {height, width, image.spec.channels()}));
  Pack(view, hwc.mutable_data());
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
