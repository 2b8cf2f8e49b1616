// In a scan a 0xff is followed by a zero, or else starts a marker.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_STUFFING_ROWS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_STUFFING_ROWS_H_

#include <cstddef>
#include <cstdint>

namespace headrace::internal {

struct PlainRun {
  size_t bytes = 0;
  size_t stuffed = 0;  // How many of them are the zero after a 0xff.
};

// The bytes before the first marker that starts among `count`. One more byte is
// read, and joins the run if it is the zero after its last.
PlainRun FindMarker(const uint8_t* in, size_t count);

// Copies `count` bytes without those zeros and without markers, and returns the
// end of the copy. Up to 64 bytes after that are overwritten.
uint8_t* Unstuff(const uint8_t* in, size_t count, uint8_t* out);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_STUFFING_ROWS_H_
