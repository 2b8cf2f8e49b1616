#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_EMITTER_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_EMITTER_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/params.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/transforms/canvas/plane.h"

namespace headrace::internal {

// How the images' tensors become one. Images may come in groups, such as those
// of one conversation.
enum class Join {
  kStack,              // [N,...], of one shape.
  kPad,                // The same, with zeros after each axis that is short.
  kConcatenate,        // Along the first axis.
  kConcatenateGroups,  // That for each group, and the groups as by kPad.
  kStackGroups         // [groups,N,...], with zeros after a small group.
};

constexpr auto EnumNames(Join) {
  return std::to_array<EnumName<Join>>(
      {{Join::kStack, "stack"},
       {Join::kPad, "pad"},
       {Join::kConcatenate, "concatenate"},
       {Join::kConcatenateGroups, "concatenate_groups"},
       {Join::kStackGroups, "stack_groups"}});
}

// What a model may be told beside the pixels. docs/serving.md defines each.
enum class Fact {
  kSize,
  kOriginalSize,
  kGrid,
  kGridThw,
  kCount,
  kCrops,
  kTokens,
  kMerge,
  kPixelMask,
  kPatchMask,
  kPositions,
  kGroupSize,
  kTileMask,
  kGridId,
  kTileList,
  kRowList,
  kColumnList
};

constexpr auto EnumNames(Fact) {
  using enum Fact;
  return std::to_array<EnumName<Fact>>({{kSize, "size"},
                                        {kOriginalSize, "original_size"},
                                        {kGrid, "grid"},
                                        {kGridThw, "grid_thw"},
                                        {kCount, "count"},
                                        {kCrops, "crops"},
                                        {kTokens, "tokens"},
                                        {kMerge, "merge"},
                                        {kPixelMask, "pixel_mask"},
                                        {kPatchMask, "patch_mask"},
                                        {kPositions, "positions"},
                                        {kGroupSize, "group_size"},
                                        {kTileMask, "tile_mask"},
                                        {kGridId, "grid_id"},
                                        {kTileList, "tile_list"},
                                        {kRowList, "row_list"},
                                        {kColumnList, "column_list"}});
}

// What becomes of one image. It follows from shapes alone.
struct Emission {
  DType dtype = DType::kUInt8;
  Shape shape;
  std::array<int64_t, 2> size = {}, original_size = {};
  // The part of the last two axes that is not padding.
  std::array<int64_t, 2> content = {};
  int64_t rows = 1, columns = 1;  // Of tiles or patches.
  int64_t count = 1;              // Of those, with any thumbnail.
  int64_t merge = 1, pool = 1, grid_id = 0;

  bool operator==(const Emission&) const = default;
};

struct EmitOptions {
  std::optional<DType> dtype;  // What the pixels are cast to.
  bool is_alone = true;        // Whether its group has no other image.
};

// A last step, which makes a model's inputs of an image. Sizes come first, so
// that a batch can be laid out before any pixel is written into it.
class Emitter {
 public:
  struct Outputs {
    Join join = Join::kStack;
    std::vector<std::pair<std::string, Fact>> keys;
  };

  virtual ~Emitter() = default;

  virtual const Outputs& outputs() const = 0;

  // Whether the result is tiles or patches, and so no longer one image.
  virtual bool cuts() const = 0;

  // Reads no pixel. It refuses a result past the limits of docs/limits.md.
  virtual absl::StatusOr<Emission> Measure(
      const Plane& image, const EmitOptions& options) const = 0;

  // Fills `place`, which has the emission's dtype and shape. Unless the step
  // cuts, it may have gaps between its rows.
  virtual absl::Status Write(Plane& image, const EmitOptions& options,
                             const Emission& emission,
                             const Tensor& place) const = 0;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_EMITTER_H_
