#include "headrace/kernels/color/chain.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

namespace headrace {
namespace {

using Changes = std::vector<ColorChange>;

// Two bands of so many pixels fit the second-level cache.
constexpr int64_t kBandPixels = 1 << 16;

int64_t BandRows(const StridedImage& image) {
  return std::clamp<int64_t>(kBandPixels / image.width, 1, image.height);
}

// `spare` has room for the image, and the changes go back and forth between it
// and `out`. An even number of them may start in `out`, and an odd one in
// `spare`.
void Apply(absl::Span<const ColorChange> changes, ColorPlanes image,
           uint8_t* spare, uint8_t* out) {
  if (changes.size() % 2 == 0) std::swap(spare, out);
  for (const ColorChange& change : changes) {
    change.apply(image, out);
    image.data = out;
    std::swap(spare, out);
  }
}

ColorChange AsTable(absl::Span<const ColorChange> lookups, int64_t channels) {
  std::array<ByteTable, 3> ramp, spare, tables;
  for (ByteTable& values : ramp) std::iota(values.begin(), values.end(), 0);
  const auto bytes = [](auto& planes) {
    return reinterpret_cast<uint8_t*>(planes.data());
  };
  Apply(lookups, {bytes(ramp), channels, 256}, bytes(spare), bytes(tables));
  return ByTables({tables.begin(), tables.end()});
}

// A table costs about as much as three changes that compute.
Changes Folded(const Changes& changes, int64_t channels) {
  Changes folded;
  for (auto at = changes.begin(); at != changes.end();) {
    const auto end =
        std::ranges::find(at, changes.end(), false, &ColorChange::is_lookup);
    if (end - at <= 3) {
      folded.push_back(*at++);
      continue;
    }
    folded.push_back(AsTable({&*at, static_cast<size_t>(end - at)}, channels));
    at = end;
  }
  return folded;
}

}  // namespace

ColorChange ByTables(std::vector<ByteTable> tables) {
  return {[tables = std::move(tables)](const ColorPlanes& image, uint8_t* out) {
            for (int64_t c = 0; c < image.channels; ++c)
              MapBytes(tables[c], image.data + c * image.pixels, image.pixels,
                       out + c * image.pixels);
          },
          /*is_lookup=*/true};
}

int64_t ColorWorkBytes(const StridedImage& image) {
  return 2 * image.channels * BandRows(image) * image.width;
}

void ChangeColors(const Changes& changes, const StridedImage& image,
                  std::byte* work, uint8_t* out) {
  const Changes folded = Folded(changes, image.channels);
  const int64_t rows = BandRows(image), plane = image.height * image.width;
  auto* const one = reinterpret_cast<uint8_t*>(work);
  const bool is_planar = image.column_stride == 1 &&
                         image.row_stride == image.width &&
                         (image.channel_stride == plane || image.channels == 1);
  if (is_planar && (rows == image.height || folded.size() == 1))
    return Apply(
        folded,
        {reinterpret_cast<const uint8_t*>(image.data), image.channels, plane},
        one, out);
  uint8_t* const other =
      rows == image.height ? out : one + ColorWorkBytes(image) / 2;
  uint8_t* const start = folded.size() % 2 == 0 ? other : one;
  for (int64_t top = 0; top < image.height; top += rows) {
    const int64_t count = std::min(rows, image.height - top),
                  pixels = count * image.width;
    CropImage(image, {top, 0, count, image.width},
              reinterpret_cast<std::byte*>(start));
    Apply(folded, {start, image.channels, pixels}, one, other);
    for (int64_t c = 0; other != out && c < image.channels; ++c)
      std::memcpy(out + c * plane + top * image.width, other + c * pixels,
                  pixels);
  }
}

}  // namespace headrace
