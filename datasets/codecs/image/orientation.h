// EXIF orientation. One tag of the first directory is all that is needed, which
// does not justify a metadata library.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_ORIENTATION_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_ORIENTATION_H_

#include <string_view>

#include "headrace/datasets/codecs/bands.h"
#include "headrace/datasets/codecs/sample_view.h"

namespace headrace::internal {

// The EXIF orientation code, 1 to 8. XMP is used only if EXIF gives none, as in
// Pillow. Either may be empty, and damaged metadata means 1.
int ParseOrientation(std::string_view exif, std::string_view xmp);

// Maps between the upright image and the stored one.
class Orientation {
 public:
  explicit Orientation(int code)
      : transposed_(code >= 5),
        rows_reversed_(code == 3 || code == 4 || code == 6 || code == 7),
        columns_reversed_(code == 2 || code == 3 || code == 7 || code == 8) {}

  bool transposed() const { return transposed_; }
  Bands::Turn turn() const {
    return {transposed_, rows_reversed_, columns_reversed_};
  }

  // Where `upright` is in a stored image of this size.
  Region ToStored(const Region& upright, int64_t height, int64_t width) const;

  // The same memory, seen upright.
  SampleView ToUpright(SampleView stored) const;

 private:
  bool transposed_, rows_reversed_, columns_reversed_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_ORIENTATION_H_
