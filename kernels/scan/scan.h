// The two inner loops of reading numbers from text. They run on the calling
// thread, touch nothing outside `text`, and take less than 4 GiB of it.

#ifndef HEADRACE_KERNELS_SCAN_SCAN_H_
#define HEADRACE_KERNELS_SCAN_SCAN_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/types/span.h"

namespace headrace {

// Repeat a byte to look for fewer.
using ByteSet = std::array<char, 5>;

inline constexpr size_t kFindBytesSlack = 8;

// Writes `base` plus the position of each byte that is in `set`, in order, and
// returns their count. `out` has room for text.size() + kFindBytesSlack.
size_t FindBytes(std::string_view text, const ByteSet& set, uint32_t base,
                 uint32_t* out);

struct TextSpan {
  uint32_t begin;
  uint32_t end;
};

// Writes the correctly rounded value of each span that is a short, plain
// decimal: an optional '-', then up to 16 digits and `point`, worth at most
// 2^53 without the point. Any other span gives NaN, as may one that ends in the
// first 16 bytes, and is left to a general parser.
void ParseShortDecimals(std::string_view text, absl::Span<const TextSpan> spans,
                        char point, double* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_SCAN_SCAN_H_
