#include "headrace/datasets/readers/photos/image_opener.h"

#include <utility>

#include <algorithm>
#include "headrace/core/warning.h"
#include "headrace/datasets/readers/photos/pixel_cache.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/cache_section.h"

namespace headrace::internal {

absl::StatusOr<ImageOpener> ImageOpener::Create(const PhotoOptions& options,
                                                int64_t count, Fetch fetch,
                                                const Location& location,
                                                uint64_t fingerprint) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  ImageOpener opener;
  opener.options_ = options.image;
  opener.entry_points_ =
      std::make_unique<EntryPointStore>(count, options.entry_point_bytes);
  ABSL_RETURN_IF_ERROR(opener.FindField(count, fetch));
  if (options.cache_bytes == 0) return opener;
  const auto with_options = [&image = options.image](Digest digest) {
    if (image.color != Color::kRgb) digest.Add(NameOf(image.color));
    return digest.Add(image.exif_orientation ? 1 : 0)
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

absl::Status ImageOpener::FindField(int64_t count, Fetch fetch) {
  const Color color = options_.color;
  field_ = {"image",
            Role::kImage,
            DType::kUInt8,
            {color == Color::kGray   ? 1
             : color == Color::kRgba ? 4
                                     : 3,
             kVaries, kVaries}};
  constexpr int64_t kMostTries = 64;  // Some files may be bad.
  absl::Status failure;
  for (int64_t i = 0;
       color == Color::kUnchanged && i < std::min(count, kMostTries); ++i) {
    const absl::StatusOr<Tensor> file = fetch(i);
    if (IsMarked(file.status(), Mistake::kStorage)) return file.status();
    const absl::StatusOr<EncodedImage> image =
        file.ok() ? headrace::OpenImage(AsText(*file), options_,
                                        absl::StrCat("sample ", i))
                  : file.status();
    failure.Update(image.status());
    if (!image.ok()) continue;
    field_.dtype = image->spec.dtype;
    field_.shape[0] = image->spec.channels();
    return absl::OkStatus();
  }
  return failure;
}

absl::Status ImageOpener::Open(int64_t index, const Tensor& file,
                               const std::string& name,
                               SampleSlot& slot) const {
  ABSL_ASSIGN_OR_RETURN(
      EncodedImage image,
      OpenImage(AsText(file), options_, name, entry_points_.get(), index));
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
