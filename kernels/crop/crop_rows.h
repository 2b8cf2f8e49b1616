#ifndef HEADRACE_KERNELS_CROP_CROP_ROWS_H_
#define HEADRACE_KERNELS_CROP_CROP_ROWS_H_

#include <cstddef>
#include <cstdint>
#include <limits>

namespace headrace::internal {

// Byte shuffles work within 16 bytes on every target, whatever its vector size.
inline constexpr int kBlockBytes = 16;
inline constexpr int kMostLoads = 4;
inline constexpr uint8_t kNoByte = 0x80;

// The offset of a position outside the image, which takes the fill value.
inline constexpr int64_t kOutside = std::numeric_limits<int64_t>::min();

// Adjacent blocks of a window that each take the same pattern of their input,
// in several rows of one channel.
struct BlockRows {
  // For each 16 bytes of input, where each output byte is in them, or kNoByte.
  // A byte that is in none of them comes from `fill`.
  alignas(kBlockBytes) uint8_t pattern[kMostLoads][kBlockBytes];
  alignas(kBlockBytes) std::byte fill[kBlockBytes];
  int loads;
  int64_t blocks;
  int64_t in_step;  // From block to block.

  // Row r reads from `in + row_offsets[r]`, unless that offset is kOutside.
  const std::byte* in;
  const int64_t* row_offsets;
  int64_t rows;
};

// Writes the blocks in rows that are `out_stride` bytes apart.
void CopyBlockRows(const BlockRows& from, std::byte* out, int64_t out_stride);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_CROP_CROP_ROWS_H_
