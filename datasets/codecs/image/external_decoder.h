// Lets a program decode the image formats that headrace does not. A registered
// decoder serves every dataset, DecodeImage and Preprocess, and ImageOptions
// hold for its files as for any other.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_EXTERNAL_DECODER_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_EXTERNAL_DECODER_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/tensor.h"
#include "headrace/datasets/codecs/sample_view.h"

namespace headrace {

// Any number of threads may call its functions at once. Each should report a
// damaged file as kDataLoss.
struct ExternalDecoder {
  struct Header {
    // The file's own bands, as [C,H,W]. A palette's indices are one band.
    SampleSpec stored;
    bool has_alpha = false;  // Whether the last band is alpha.
    bool is_lossy = false;   // Whether compression may have changed values.
    int orientation = 1;     // As EXIF numbers it, from 1 to 8.
  };

  // RGB and RGBA are uint8.
  enum class Bands { kRgb, kRgba, kStored };

  std::string name;

  // Gives nothing for a file of another format. It should take no memory for
  // pixels, because `max_pixels` is checked on its result.
  std::function<absl::StatusOr<std::optional<Header>>(std::string_view file)>
      read_header;

  // Gives [H,W,C], of any strides, and not turned by its orientation.
  std::function<absl::StatusOr<Tensor>(std::string_view file, Bands bands)>
      decode;
};

// Decoders are asked in order of name, and only about files that no built-in
// one reads. A name can be registered once.
absl::Status RegisterImageDecoder(ExternalDecoder decoder);

namespace internal {

std::vector<const ExternalDecoder*> ExternalDecoders();

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_EXTERNAL_DECODER_H_
