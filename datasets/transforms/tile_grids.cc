#include "datasets/transforms/tile_grids.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace headrace::internal {

namespace {

double Over(int64_t above, int64_t below) {
  return static_cast<double>(above) / static_cast<double>(below);
}

double Times(int64_t side, double scale) {
  return static_cast<double>(side) * scale;
}

// The scale at which `image` just fits `canvas`.
double ScaleInto(Extent canvas, Extent image) {
  return std::min(Over(canvas.height, image.height),
                  Over(canvas.width, image.width));
}

// `image` at that scale, with its other side rounded by `round`.
Extent Fitted(Extent canvas, Extent image, double (*round)(double)) {
  const double scale = ScaleInto(canvas, image);
  const auto other = [&](int64_t side, int64_t most) {
    return std::clamp<int64_t>(static_cast<int64_t>(round(Times(side, scale))),
                               1, most);
  };
  return Over(canvas.width, image.width) < Over(canvas.height, image.height)
             ? Extent{other(image.height, canvas.height), canvas.width}
             : Extent{canvas.height, other(image.width, canvas.width)};
}

// The canvas that keeps the most of the image's pixels, and wastes the fewest.
TileGrid ByBestResolution(const GridChoices& choices, Extent image) {
  const auto cost = [image](const std::vector<int64_t>& sides) {
    const double scale = ScaleInto({sides[0], sides[1]}, image);
    const int64_t kept =
        std::min(static_cast<int64_t>(Times(image.height, scale)) *
                     static_cast<int64_t>(Times(image.width, scale)),
                 image.height * image.width);
    return std::pair(-kept, sides[0] * sides[1]);
  };
  const auto& best = *std::ranges::min_element(choices.resolutions, {}, cost);
  const Extent canvas = {best[0], best[1]},
               resized =
                   Fitted(canvas, image, [](double x) { return std::ceil(x); });
  return {resized, canvas, choices.tile, (canvas.height - resized.height) / 2,
          (canvas.width - resized.width) / 2};
}

// Calls `visit(rows, columns)` for each grid, by its count and then its
// columns.
template <class Visit>
void ForEachGrid(int64_t least, int64_t most, const Visit& visit) {
  for (int64_t count = least; count <= most; ++count) {
    for (int64_t columns = 1; columns <= count; ++columns) {
      if (count % columns == 0) visit(count / columns, columns);
    }
  }
}

// Of grids with one shape, a larger one wins if the image fills over half of
// it.
Extent ByClosestRatio(const GridChoices& choices, Extent image) {
  Extent best = choices.tile;
  double least = std::numeric_limits<double>::infinity();
  ForEachGrid(
      choices.min_tiles, choices.max_tiles, [&](int64_t rows, int64_t columns) {
        const Extent canvas = {rows * choices.tile.height,
                               columns * choices.tile.width};
        const double gap =
            std::abs(Over(image.width, image.height) - Over(columns, rows));
        if (gap < least || (gap == least && 2 * image.height * image.width >
                                                canvas.height * canvas.width))
          best = canvas, least = gap;
      });
  return best;
}

// The least enlargement is best, and failing that the least shrinking.
std::pair<bool, double> CostOfScale(Extent canvas, Extent image) {
  const double scale = ScaleInto(canvas, image);
  return {scale < 1, scale < 1 ? -scale : scale};
}

Extent ByLeastScale(const GridChoices& choices, Extent image) {
  const int64_t side = choices.tile.height;
  Extent best = {1, 1};
  ForEachGrid(1, choices.max_tiles, [&](int64_t rows, int64_t columns) {
    if (CostOfScale({rows * side, columns * side}, image) <
        CostOfScale({best.height * side, best.width * side}, image))
      best = {rows, columns};
  });
  return {best.height * side, best.width * choices.tile.width};
}

TileGrid ByFitCanvas(const GridChoices& choices, Extent image) {
  const Extent tile = choices.tile;
  const auto cost = [image](Extent canvas) {
    return std::pair(CostOfScale(canvas, image), canvas.height * canvas.width);
  };
  TileGrid best = {.canvas = tile, .tile = tile, .id = 1};
  for (int64_t rows = 1, id = 1; rows <= choices.max_tiles; ++rows) {
    for (int64_t columns = 1; rows * columns <= choices.max_tiles;
         ++columns, ++id) {
      const Extent canvas = {rows * tile.height, columns * tile.width};
      if (cost(canvas) < cost(best.canvas)) best.canvas = canvas, best.id = id;
    }
  }
  best.resized =
      Fitted({std::clamp(image.height, tile.height, best.canvas.height),
              std::clamp(image.width, tile.width, best.canvas.width)},
             image, [](double x) { return std::floor(x); });
  return best;
}

// Crops along the longer side, if the image is long and large enough.
TileGrid ByPanAndScan(const GridChoices& choices, Extent image) {
  const auto [shorter, longer] = std::minmax({image.height, image.width});
  const int64_t least = choices.tile.height,
                wanted = std::min(static_cast<int64_t>(
                                      std::floor(Over(longer, shorter) + 0.5)),
                                  longer / least),
                count =
                    std::min(std::max<int64_t>(wanted, 2), choices.max_tiles),
                side = (longer + count - 1) / count;
  const bool crops = Over(longer, shorter) >= choices.min_ratio &&
                     std::min(side, shorter) >= least;
  return {image, crops ? image : Extent(),
          image.width >= image.height ? Extent{shorter, side}
                                      : Extent{side, shorter}};
}

}  // namespace

TileGrid ChooseGrid(const GridChoices& choices, Extent image) {
  switch (choices.rule) {
    case GridRule::kFixed:
      break;
    case GridRule::kBestResolution:
      return ByBestResolution(choices, image);
    case GridRule::kClosestRatio:
      image = ByClosestRatio(choices, image);
      break;
    case GridRule::kLeastScale:
      image = ByLeastScale(choices, image);
      break;
    case GridRule::kFitCanvas:
      return ByFitCanvas(choices, image);
    case GridRule::kPanAndScan:
      return ByPanAndScan(choices, image);
  }
  return {image, image, choices.tile};
}

}  // namespace headrace::internal
