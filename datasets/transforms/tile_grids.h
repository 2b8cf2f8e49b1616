// The ways in which transformers chooses a grid of tiles for an image.

#ifndef HEADRACE_DATASETS_TRANSFORMS_TILE_GRIDS_H_
#define HEADRACE_DATASETS_TRANSFORMS_TILE_GRIDS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "headrace/core/params.h"
#include "headrace/core/status.h"

namespace headrace::internal {

inline constexpr int64_t kMostTiles = 1024;

enum class GridRule {
  kFixed,
  kBestResolution,
  kClosestRatio,
  kLeastScale,
  kFitCanvas,
  kPanAndScan
};

constexpr auto EnumNames(GridRule) {
  using enum GridRule;
  return std::to_array<EnumName<GridRule>>(
      {{kFixed, "fixed"},
       {kBestResolution, "best_resolution"},
       {kClosestRatio, "closest_ratio"},
       {kLeastScale, "least_scale"},
       {kFitCanvas, "fit_canvas"},
       {kPanAndScan, "pan_and_scan"}});
}

struct Extent {
  int64_t height = 0, width = 0;

  bool operator==(const Extent&) const = default;
};

struct GridChoices {
  GridRule rule = GridRule::kFixed;
  Extent tile;
  int64_t min_tiles = 1, max_tiles = 1;
  double min_ratio = 1;
  std::vector<std::vector<int64_t>> resolutions;  // Each is [height, width].
};

// The image is resized, laid on a canvas of zeros, and cut into tiles. Those at
// the canvas's far edges may be smaller.
struct TileGrid {
  Extent resized, canvas, tile;
  int64_t top = 0, left = 0;  // Of the image on the canvas.
  int64_t id = 0;  // From 1, among the rule's grids, if it numbers them.

  int64_t rows() const {
    return (canvas.height + tile.height - 1) / tile.height;
  }
  int64_t columns() const {
    return (canvas.width + tile.width - 1) / tile.width;
  }
};

TileGrid ChooseGrid(const GridChoices& choices, Extent image);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_TILE_GRIDS_H_
