#ifndef HEADRACE_DATASETS_CODECS_DEFERRED_IMAGE_H_
#define HEADRACE_DATASETS_CODECS_DEFERRED_IMAGE_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "headrace/datasets/codecs/bands.h"
#include "headrace/datasets/codecs/sample_view.h"
#include "headrace/datasets/codecs/scratch.h"

namespace headrace {

// Where a library looks for a file's orientation. Pillow reads the EXIF or XMP
// of any format, and torchvision only the EXIF of a JPEG or PNG.
enum class ExifReader { kPillow, kTorchvision };

// An image whose size is known and whose pixels are not yet decoded, so that a
// crop can skip decoding the rest.
class DeferredImage {
 public:
  virtual ~DeferredImage() = default;

  // Decodes a region inside the image, at most once. The view is that region
  // alone, as [C,H,W], in `scratch` or in memory that this object holds.
  virtual absl::StatusOr<SampleView> Decode(const Region& region,
                                            Scratch& scratch) = 0;

  // May come before Decode(), and in place of it if every read succeeds. It
  // gives null unless the image is uint8 RGB that can be decoded in bands.
  virtual absl::StatusOr<std::unique_ptr<internal::Bands>> OpenBands(
      const Region& /*region*/, Scratch& /*scratch*/) {
    return nullptr;
  }

  // A stack of masks may give each one alone, as [1,H,W], so that steps need
  // not hold them all. Such a stack can be decoded more than once.
  virtual std::unique_ptr<DeferredImage> Layer(int64_t /*index*/) const {
    return nullptr;
  }

  // Whether the last of 2 or 4 channels is alpha, if the file says.
  virtual std::optional<bool> has_alpha() const { return std::nullopt; }

  // The EXIF orientation, 1 to 8, that the file states and that Decode() does
  // not apply.
  virtual int PendingOrientation(ExifReader /*reader*/) const { return 1; }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_DEFERRED_IMAGE_H_
