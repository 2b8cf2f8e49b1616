#ifndef HEADRACE_KERNELS_COLOR_CHAIN_H_
#define HEADRACE_KERNELS_COLOR_CHAIN_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "headrace/kernels/color/byte_table.h"
#include "headrace/kernels/color/color.h"
#include "headrace/kernels/crop/crop.h"

namespace headrace {

// A change of each pixel's colour that looks at no other pixel.
struct ColorChange {
  std::function<void(const ColorPlanes& image, uint8_t* out)> apply;
  // Each channel's value depends on that value alone.
  bool is_lookup = false;
};

// Looks each channel up in a table of its own.
ColorChange ByTables(std::vector<ByteTable> tables);

// Makes the changes in order, a band at a time, so that a large image crosses
// memory once. Writes contiguous planes. `image` has 1 or 3 channels of bytes.
void ChangeColors(const std::vector<ColorChange>& changes,
                  const StridedImage& image, std::byte* work, uint8_t* out);
int64_t ColorWorkBytes(const StridedImage& image);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_CHAIN_H_
