// A fast path for PNGs of 8 or 16 bits that are not interlaced. libpng must use
// zlib, which inflates at a third of libdeflate's speed. It still reads the
// header, and decides on any file that is not flawless.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_PNG_FAST_PNG_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_PNG_FAST_PNG_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "headrace/datasets/codecs/sample_view.h"
#include "headrace/datasets/codecs/scratch.h"

namespace headrace::internal {

// The stored pixels of `region`, packed and in the file's byte order. `spec` is
// the whole image's, and `chunks` starts at the first IDAT. All of the data is
// inflated and checked, so no region hides a flaw; that gives nothing.
absl::StatusOr<std::optional<SampleView>> InflatePng(std::string_view chunks,
                                                     const SampleSpec& spec,
                                                     const Region& region,
                                                     Scratch& scratch);

// What InflatePng gave for 8 bits, as RGB. `palette` has three bytes for each
// colour, or is empty.
absl::StatusOr<SampleView> PngAsRgb(const SampleView& stored,
                                    std::string_view palette, Scratch& scratch);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_PNG_FAST_PNG_H_
