// Finds a PNG's metadata without libpng, which would have to decode the pixels
// to reach a chunk that follows them.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_PNG_CHUNKS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_PNG_CHUNKS_H_

#include <string_view>

namespace headrace::internal {

// As ParseOrientation, from wherever Pillow finds EXIF and XMP.
int PngOrientation(std::string_view file);

// The same from the eXIf chunk alone, which is all that torchvision reads.
int PngExifOrientation(std::string_view file);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_PNG_CHUNKS_H_
