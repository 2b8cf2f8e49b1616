#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_RESIZING_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_RESIZING_H_

#include <cstddef>

#include "headrace/core/status.h"
#include "headrace/datasets/codecs/bands.h"
#include "headrace/datasets/codecs/scratch.h"
#include "headrace/kernels/resize/plan.h"

namespace headrace::internal {

// Each runs `plan` and writes [C,H,W]. A large uint8 image uses idle threads.

absl::Status ResizePixels(const ResizePlan& plan, const StridedImage& source,
                          Scratch& scratch, std::byte* out);

// Picks elements of any size, a plane at a time. The plan's channels are the
// bytes of one.
absl::Status ResizeElements(const ResizePlan& plan, const StridedImage& source,
                            Scratch& scratch, std::byte* out);

// The source is the bands as `turn` shows them. Gives false if they have met
// unusual data.
absl::StatusOr<bool> ResizeBands(const ResizePlan& plan, Bands& bands,
                                 const Bands::Turn& turn, Scratch& scratch,
                                 std::byte* out);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_RESIZING_H_
