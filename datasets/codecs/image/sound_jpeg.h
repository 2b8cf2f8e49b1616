#ifndef HEADRACE_DATASETS_CODECS_IMAGE_SOUND_JPEG_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_SOUND_JPEG_H_

#include <optional>
#include <string_view>

#include "headrace/datasets/codecs/sample_view.h"

namespace headrace::internal {

// The stored bands and size of a JPEG whose markers show that libjpeg cannot
// fail on it, whatever its coded data holds. Its decode can therefore wait. Any
// doubt gives nothing, as does any kind but grey or YCbCr with Huffman codes.
// The check takes about a fiftieth of a decode's time.
std::optional<SampleSpec> SoundJpegSpec(std::string_view file);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_SOUND_JPEG_H_
