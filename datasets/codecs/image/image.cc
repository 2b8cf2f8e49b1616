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
using internal::Reading;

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
        orientation_(options.exif_orientation == true ? stored_->Orientation()
                                                      : 1),
        is_turned_(options.exif_orientation == true),
        color_(options.color.value_or(Color::kRgb)),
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

  std::optional<bool> has_alpha() const override {
    return color_ == Color::kUnchanged ? stored_->has_alpha()
                                       : color_ == Color::kRgba;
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

  absl::StatusOr<std::unique_ptr<internal::Bands>> OpenBands(
      const Region& region, Scratch& scratch) override {
    if (color_ != Color::kRgb) return nullptr;
    absl::StatusOr<std::unique_ptr<internal::Bands>> bands = stored_->OpenBands(
        orientation_.ToStored(region, stored_->height(), stored_->width()),
        scratch);
    if (!bands.ok()) return Named(bands.status(), name_);
    if (*bands != nullptr) (*bands)->turn = orientation_.turn();
    return bands;
  }

  int PendingOrientation(ExifReader reader) const override {
    if (is_turned_) return 1;
    return reader == ExifReader::kPillow ? stored_->Orientation()
                                         : stored_->TorchvisionOrientation();
  }

 private:
  absl::StatusOr<SampleView> InColor(const Region& region, Scratch& scratch) {
    if (color_ == Color::kRgb) return stored_->Decode(region, scratch);
    if (color_ == Color::kGray) {
      ABSL_ASSIGN_OR_RETURN(const SampleView rgb,
                            stored_->Decode(region, scratch));
      return ToGray(rgb, scratch);
    }
    ABSL_ASSIGN_OR_RETURN(const SampleView whole,
                          color_ == Color::kRgba
                              ? stored_->DecodeRgba(scratch)
                              : stored_->DecodeStored(scratch));
    return whole.Cropped(region);
  }

  std::unique_ptr<ImageDecoder> stored_;
  internal::Orientation orientation_;
  bool is_turned_;
  Color color_;
  std::string name_;
};

absl::StatusOr<Reading> ReadingFor(const ImageOptions& options) {
  if (options.color == Color::kUnchanged) {
    return !options.pages                   ? Reading::kOnlyPage
           : options.pages == Pages::kFirst ? Reading::kFirstPage
                                            : Reading::kAllPages;
  }
  if (options.pages == Pages::kChannels)
    return InvalidArgument("pages='channels' needs color='unchanged'");
  return Reading::kColours;
}

bool EndsInOneOf(std::string_view name,
                 absl::Span<const std::string_view> endings) {
  return std::ranges::any_of(endings, [name](std::string_view ending) {
    return absl::EndsWithIgnoreCase(name, ending);
  });
}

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
  ABSL_ASSIGN_OR_RETURN(const Reading reading, ReadingFor(options));
  DecoderOr decoder = OpenDecoder(file, options.max_pixels, reading);
  if (!decoder.ok()) return Named(decoder.status(), name);
  if (store != nullptr) (*decoder)->UseEntryPoints(*store, index);
  if (options.draft) (*decoder)->Reduce(*options.draft);
  const SampleSpec stored = (*decoder)->StoredSpec();
  auto image = std::make_unique<UprightImage>(*std::move(decoder), options,
                                              std::move(name));
  const SampleSpec spec = image->spec();
  return EncodedImage{spec, std::move(image), stored.channels() <= 2,
                      stored.dtype};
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

bool internal::HasCommonImageExtension(std::string_view file_name) {
  return EndsInOneOf(file_name, kCommonImageExtensions);
}

bool HasImageExtension(std::string_view file_name) {
  static constexpr std::string_view kRarer[] = {
      ".jfif", ".jpe", ".jif",  ".pjpeg", ".pjp",  ".mpo", ".gif",
      ".apng", ".dib", ".avif", ".heic",  ".heif", ".hif", ".jp2",
      ".j2k",  ".j2c", ".jpc",  ".jpf",   ".jpx",  ".jxl", ".tga",
      ".pcx",  ".qoi", ".dds",  ".sgi",   ".ras"};
  return internal::HasCommonImageExtension(file_name) ||
         EndsInOneOf(file_name, kRarer);
}

}  // namespace headrace
