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

// The bytes to look for. To look for fewer than five, repeat one.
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

inline constexpr uint32_t kDecimalsLead = 37;

// Writes the correctly rounded value of each span that is a number as programs
// write them: an optional '-'; up to 32 digits and `point`, of which at most 19
// are significant; and perhaps an exponent within 250, such as "e-05" or "E7".
// Any other span gives NaN and is left to a general parser, as is one that ends
// before byte kDecimalsLead of `text`.
void ParseDecimals(std::string_view text, absl::Span<const TextSpan> spans,
                   char point, double* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_SCAN_SCAN_H_
