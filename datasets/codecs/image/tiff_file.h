#ifndef HEADRACE_DATASETS_CODECS_IMAGE_TIFF_FILE_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_TIFF_FILE_H_

#include <tiffio.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/datasets/codecs/sample_view.h"
#include "headrace/datasets/codecs/scratch.h"

namespace headrace::internal {

// The numbers of one of a TIFF's pages, through libtiff, as they are stored.
class TiffFile {
 public:
  explicit TiffFile(std::string_view bytes) : bytes_(bytes) {}
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  // Goes to the first directory.
  absl::Status Open();

  // The directories that are pages. Thumbnails, the levels of a pyramid and
  // masks of transparency are not. Call GoTo() afterwards.
  absl::StatusOr<std::vector<tdir_t>> FindPages();
  absl::Status GoTo(tdir_t directory);

  // Each value is in the smallest dtype that holds it.
  const SampleSpec& spec() const { return spec_; }
  int bits() const { return bits_; }

  // What the bands mean. Luma and chroma come as RGB.
  uint16_t photometric() const { return photometric_; }

  // A file of fewer bytes cannot code this page.
  int64_t LeastBytes() const;

  // A tag of one short, or 0.
  uint16_t Short(uint32_t tag) const;
  TIFF* handle() const { return tiff_; }

  absl::StatusOr<SampleView> Read(Scratch& scratch);

 private:
  absl::Status Failure() const;
  absl::Status ReadTags();
  absl::Status ReadBlocks(std::byte* out, Scratch& scratch);
  void Unpack(const std::byte* in, int64_t count, std::byte* out) const;

  const std::string_view bytes_;
  uint64_t position_ = 0;
  TIFF* tiff_ = nullptr;
  std::string error_;
  SampleSpec spec_;
  int bits_ = 0;
  uint16_t photometric_ = PHOTOMETRIC_MINISWHITE;
  bool is_planar_ = false;
  bool needs_conversion_ = false;  // By libtiff, which gives RGBA.
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_TIFF_FILE_H_
