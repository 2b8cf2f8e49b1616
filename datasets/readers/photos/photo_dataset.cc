#include "headrace/datasets/readers/photos/photo_dataset.h"

#include <utility>

#include "headrace/core/warning.h"
#include "headrace/datasets/readers/photos/cache_section.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace::internal {
namespace {

DatasetInfo WithImages(DatasetInfo info, const PhotoOptions& options) {
  info.sample_shape = {3, kVaries, kVaries};
  info.sample_dtype = DType::kUInt8;
  info.dtype = options.dtype.value_or(DefaultDType());
  info.fetches = true;
  return info;
}

}  // namespace

PhotoDataset::PhotoDataset(DatasetInfo info, const PhotoOptions& options,
                           uint64_t fingerprint)
    : Dataset(WithImages(std::move(info), options)),
      options_(options),
      fingerprint_(fingerprint) {}

absl::StatusOr<DatasetPtr> PhotoDataset::Finish(
    std::shared_ptr<PhotoDataset> dataset, const Location& location) {
  const PhotoOptions& options = dataset->options_;
  if (options.cache_bytes == 0) return dataset;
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
        dataset->fingerprint_, PixelCache::kSuffix);
    ABSL_ASSIGN_OR_RETURN(dataset->cache_,
                          PixelCache::Open(std::move(path), dataset->size(),
                                           options.cache_bytes));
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
  return dataset;
}

absl::Status PhotoDataset::Read(int64_t index, SampleSlot& slot) const {
  const std::string_view file = AsText(slot.fetched());
  ABSL_ASSIGN_OR_RETURN(EncodedImage image,
                        OpenImage(file, options_.image, SampleName(index)));
  const SampleSpec spec = image.spec;
  slot.Defer(spec, cache_ != nullptr
                       ? cache_->Wrap(index, file, std::move(image))
                       : std::move(image.pixels));
  return absl::OkStatus();
}

}  // namespace headrace::internal
