#include "headrace/datasets/readers/photos/image_opener.h"

#include <utility>

#include "headrace/core/warning.h"
#include "headrace/datasets/readers/photos/cache_section.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace::internal {

absl::StatusOr<ImageOpener> ImageOpener::Create(const PhotoOptions& options,
                                                int64_t count,
                                                const Location& location,
                                                uint64_t fingerprint) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  ImageOpener opener;
  opener.options_ = options.image;
  if (options.cache_bytes == 0) return opener;
  const auto with_options = [&image = options.image](Digest digest) {
    return digest.Add(image.exif_orientation ? 1 : 0)
        .Add(image.draft.value_or(0))
        .value();
  };
  const auto open = [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const CacheSection section,
                          CacheSection::Open(options.cache_folder, "pixels"));
    std::string path = section.Entry(
        {with_options(location.canonical), with_options(location.as_spelt)},
        fingerprint, PixelCache::kSuffix);
    ABSL_ASSIGN_OR_RETURN(
        opener.cache_,
        PixelCache::Open(std::move(path), count, options.cache_bytes));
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

FieldInfo ImageOpener::Field(const PhotoOptions& /*options*/) {
  return {"image", Role::kImage, DType::kUInt8, {3, kVaries, kVaries}};
}

absl::Status ImageOpener::Open(int64_t index, const Tensor& file,
                               std::string name, SampleSlot& slot) const {
  ABSL_ASSIGN_OR_RETURN(EncodedImage image,
                        OpenImage(AsText(file), options_, std::move(name)));
  const SampleSpec spec = image.spec;
  slot.Defer(spec, cache_ != nullptr
                       ? cache_->Wrap(index, AsText(file), std::move(image))
                       : std::move(image.pixels));
  return absl::OkStatus();
}

}  // namespace headrace::internal
