// Scans a JPEG file's markers. libjpeg finds them all only by decoding the
// whole file, which is what decoding a region sets out to avoid.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_JPEG_MARKERS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_JPEG_MARKERS_H_

#include <string_view>

namespace headrace::internal {

// The payload of the first APP1 segment that starts with `prefix`, or empty.
std::string_view FindApp1(std::string_view file, std::string_view prefix);

// Whether `scan`, the bytes after a scan's header, holds only coded data and
// restart markers up to an end marker. libjpeg cannot fail on such a scan, so
// it is safe to stop reading early.
bool IsLastAndWhole(std::string_view scan);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_JPEG_MARKERS_H_
