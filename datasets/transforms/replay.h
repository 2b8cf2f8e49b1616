// Runs the calls that `headrace.auto` has recorded on a Pillow image.

#ifndef HEADRACE_DATASETS_TRANSFORMS_REPLAY_H_
#define HEADRACE_DATASETS_TRANSFORMS_REPLAY_H_

#include <string_view>
#include <variant>

#include "absl/types/span.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"

namespace headrace::internal {

// An image file, or [C,H,W] pixels of any strides.
struct FileToReplay {
  std::string_view bytes;
  bool is_gray = false;  // If not, it is decoded as RGB.
};
using ReplaySource = std::variant<FileToReplay, Tensor>;

// Applies `calls` on this thread, and writes the result to `out`. That is
// [C,H,W], stored either in that order or as [H,W,C]. The calls name built-in
// plain steps, whatever a program has registered, or these:
//
//   lookup(table)        `table` is a string of 256 bytes for each channel.
//   pick_channels(picks) Channel i of the result is channel picks[i].
//   swap_axes()          Rows become columns.
//   warp_to(matrix, height, width, interpolation, fill)
absl::Status Replay(const ReplaySource& source, absl::Span<const Call> calls,
                    const Tensor& out);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_REPLAY_H_
