#include "headrace/datasets/sources/pixel_cache.h"

#include <libdeflate.h>

#include <cstddef>
#include <cstring>
#include <optional>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/core/random.h"
#include "headrace/core/warning.h"
#include "headrace/datasets/storage/cache_section.h"

namespace headrace::internal {
namespace {

constexpr int64_t kSealBytes = sizeof(uint64_t);

class CachedImage final : public DeferredImage {
 public:
  CachedImage(SlotFile& cache, int64_t index, std::string_view file,
              EncodedImage image)
      : cache_(cache),
        index_(index),
        file_(file),
        image_(std::move(image)),
        row_bytes_(image_.spec.byte_size() / image_.spec.height()),
        stride_(row_bytes_ + kSealBytes) {}

  std::optional<bool> has_alpha() const override {
    return image_.pixels->has_alpha();
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    const int64_t height = image_.spec.height(), bytes = height * stride_;
    const int64_t offset = cache_.Reserve(index_, bytes);
    if (offset == 0) return image_.pixels->Decode(region, scratch);
    // The key is of the file's content, because a file can change and keep its
    // size and modification time.
    key_ = Digest()
               .Add(file_.size())
               .Add(libdeflate_crc32(0, file_.data(), file_.size()))
               .Add(libdeflate_adler32(1, file_.data(), file_.size()))
               .value();

    ABSL_ASSIGN_OR_RETURN(std::byte* const rows, scratch.Allocate(bytes));
    std::byte* const wanted = rows + region.top * stride_;
    if (!cache_.ReadAt(offset + region.top * stride_, region.height * stride_,
                       wanted) ||
        !AreSealed(rows, region)) {
      ABSL_ASSIGN_OR_RETURN(
          const SampleView whole,
          image_.pixels->Decode({0, 0, height, image_.spec.width()}, scratch));
      for (int64_t y = 0; y < height; ++y) {
        std::byte* row = rows + y * stride_;
        std::memcpy(row, whole.data + y * whole.strides[1], row_bytes_);
        const uint64_t seal = Seal(row, y);
        std::memcpy(row + row_bytes_, &seal, kSealBytes);
      }
      cache_.WriteAt(offset, bytes, rows);
    }
    return SampleView::Interleaved(
        SampleSpec::Image(image_.spec.dtype, image_.spec.channels(),
                          region.height, region.width),
        wanted + region.left * (row_bytes_ / image_.spec.width()), stride_);
  }

  int PendingOrientation(ExifReader reader) const override {
    return image_.pixels->PendingOrientation(reader);
  }

 private:
  uint64_t Seal(const std::byte* row, int64_t y) const {
    return MixBits(key_ + y) ^ libdeflate_crc32(0, row, row_bytes_);
  }

  bool AreSealed(const std::byte* rows, const Region& region) const {
    for (int64_t y = region.top; y < region.top + region.height; ++y) {
      const std::byte* row = rows + y * stride_;
      const uint64_t seal = Seal(row, y);
      if (std::memcmp(row + row_bytes_, &seal, kSealBytes) != 0) return false;
    }
    return true;
  }

  SlotFile& cache_;
  const int64_t index_;
  const std::string_view file_;
  const EncodedImage image_;
  const int64_t row_bytes_, stride_;
  uint64_t key_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<SlotFile>> OpenPixelCache(
    const FileList& files, const PhotoOptions& options) {
  if (options.cache_bytes == 0) return nullptr;
  const ImageOptions& image = options.image;
  const uint64_t source = Digest()
                              .Add(files.Place())
                              .Add(NameOf(image.color.value_or(Color::kRgb)))
                              .Add(image.pages == Pages::kChannels ? 1 : 0)
                              .Add(image.exif_orientation == true ? 1 : 0)
                              .Add(image.draft.value_or(0))
                              .value();
  const absl::StatusOr<CacheSection> section =
      CacheSection::Open(options.cache_folder, "pixels");
  absl::StatusOr<std::unique_ptr<SlotFile>> cache =
      !section.ok()
          ? section.status()
          : SlotFile::Open(
                section->Entry(source, files.Fingerprint(), "v1.pixels"),
                files.size(), options.cache_bytes,
                "The other images are decoded each time; free some space, "
                "lower "
                "cache_bytes or choose another cache_folder");
  // A wrong or forbidden folder is the caller's mistake. A full disk is not.
  if (!absl::IsUnavailable(cache.status())) return cache;
  Warn(absl::StrCat(cache.status().message(),
                    ". No pixels are cached; choose another cache_folder"));
  return nullptr;
}

std::unique_ptr<DeferredImage> ThroughPixelCache(SlotFile& cache, int64_t index,
                                                 std::string_view file,
                                                 EncodedImage image) {
  return std::make_unique<CachedImage>(cache, index, file, std::move(image));
}

}  // namespace headrace::internal
