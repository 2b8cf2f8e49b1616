// Tables that have an entry for each value of a byte.

#ifndef HEADRACE_KERNELS_COLOR_BYTE_TABLE_H_
#define HEADRACE_KERNELS_COLOR_BYTE_TABLE_H_

#include <array>
#include <cstdint>

namespace headrace {

using ByteTable = std::array<uint8_t, 256>;

// out[i] = table[in[i]]. `out` may be `in`, and otherwise does not overlap it.
void MapBytes(const ByteTable& table, const uint8_t* in, int64_t count,
              uint8_t* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_BYTE_TABLE_H_
