#include "headrace/datasets/sources/image_opener.h"

#include <utility>

#include <algorithm>
#include "headrace/core/warning.h"
#include "headrace/datasets/sources/pixel_cache.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/cache_section.h"

namespace headrace::internal {
namespace {

// Scans seldom fill their range, so their top 8 bits may hold little or
// nothing.
absl::Status CheckDepth(const ImageOptions& options, const EncodedImage& first,
                        std::string_view name) {
  if (options.color || !first.is_gray_or_palette ||
      SizeOf(first.stored_dtype) == 1)
    return absl::OkStatus();
  return Marked(
      DataLoss(name, ": the first image is ", 8 * SizeOf(first.stored_dtype),
               "-bit grey (", NameOf(first.stored_dtype),
               "); color='unchanged' keeps all bits, and color='gray' or "
               "color='rgb' ",
               first.stored_dtype == DType::kUInt16 ? "keeps the top 8"
                                                    : "clips to 0..255"),
      Mistake::kField);
}

}  // namespace

absl::StatusOr<FieldInfo> FieldOfImages(const ImageOptions& options,
                                        int64_t count, FetchFile fetch,
                                        NameFile name) {
  if (options.pages == Pages::kChannels && options.color != Color::kUnchanged)
    return InvalidArgument("pages='channels' needs color='unchanged'");
  FieldInfo field = {"image",
                     Role::kImage,
                     DType::kUInt8,
                     {options.color == Color::kGray   ? 1
                      : options.color == Color::kRgba ? 4
                                                      : 3,
                      kVaries, kVaries}};
  if (options.color && options.color != Color::kUnchanged) return field;
  constexpr int64_t kMostTries = 64;  // Some files may be bad.
  absl::Status failure;
  for (int64_t i = 0; i < std::min(count, kMostTries); ++i) {
    const absl::StatusOr<Tensor> file = fetch(i);
    if (IsMarked(file.status(), Mistake::kStorage)) {
      failure = file.status();
      break;
    }
    const absl::StatusOr<EncodedImage> image =
        file.ok() ? headrace::OpenImage(AsText(*file), options, name(i))
                  : file.status();
    if (file.ok() && !image.ok() && !absl::IsDataLoss(image.status()))
      return image.status();
    failure.Update(image.status());
    if (!image.ok()) continue;
    ABSL_RETURN_IF_ERROR(CheckDepth(options, *image, name(i)));
    field.dtype = image->spec.dtype;
    field.shape[0] = image->spec.channels();
    return field;
  }
  // RGB needs no file to show its bands, so each fault is left to its sample.
  if (options.color && !failure.ok()) return failure;
  return field;
}

absl::StatusOr<ImageOpener> ImageOpener::Create(const PhotoOptions& options,
                                                int64_t count, FetchFile fetch,
                                                const Location& location,
                                                uint64_t fingerprint,
                                                NameFile name) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  ImageOpener opener;
  opener.options_ = options.image;
  opener.entry_points_ =
      std::make_unique<EntryPointStore>(count, options.entry_point_bytes);
  ABSL_ASSIGN_OR_RETURN(opener.field_,
                        FieldOfImages(options.image, count, fetch, name));
  if (options.cache_bytes == 0) return opener;
  const auto with_options = [&image = options.image](Digest digest) {
    if (image.color && image.color != Color::kRgb)
      digest.Add(NameOf(*image.color));
    if (image.pages == Pages::kChannels) digest.Add("pages");
    return digest.Add(image.exif_orientation == true ? 1 : 0)
        .Add(image.draft.value_or(0))
        .value();
  };
  const auto open = [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const CacheSection section,
                          CacheSection::Open(options.cache_folder, "pixels"));
    std::string path = section.Entry(
        {with_options(location.canonical), with_options(location.as_spelt)},
        fingerprint, kPixelCacheSuffix);
    ABSL_ASSIGN_OR_RETURN(
        opener.cache_,
        SlotFile::Open(
            std::move(path), count, options.cache_bytes,
            "The other images are decoded each time; free some space, lower "
            "cache_bytes or choose another cache_folder"));
    return absl::OkStatus();
  };
  // A wrong or forbidden folder is the caller's mistake. A full disk is not.
  const absl::Status status = open();
  if (absl::IsUnavailable(status)) {
    Warn(absl::StrCat(status.message(),
                      ". No pixels are cached; choose another cache_folder"));
  } else if (!status.ok()) {
    return status;
  }
  return opener;
}

absl::Status ImageOpener::Open(int64_t index, const Tensor& file,
                               const std::string& name,
                               SampleSlot& slot) const {
  ABSL_ASSIGN_OR_RETURN(
      EncodedImage image,
      OpenImage(AsText(file), options_, name, entry_points_.get(), index));
  // The storage may have been down when the dataset was opened.
  if (index == 0) ABSL_RETURN_IF_ERROR(CheckDepth(options_, image, name));
  const SampleSpec spec = image.spec;
  if (spec.dtype != field_.dtype || spec.channels() != field_.shape[0]) {
    return DataLoss(name, ": it has ", spec.channels(), " bands of ",
                    NameOf(spec.dtype), ", but the first image has ",
                    field_.shape[0], " of ", NameOf(field_.dtype));
  }
  slot.Defer(spec, cache_ != nullptr
                       ? ThroughPixelCache(*cache_, index, AsText(file),
                                           std::move(image))
                       : std::move(image.pixels));
  return absl::OkStatus();
}

}  // namespace headrace::internal
