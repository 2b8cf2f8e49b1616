#include "headrace/kernels/pad/row_recipe.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace headrace::internal {
namespace {

constexpr int64_t kWindow = RowRecipe::kWindow;
constexpr int64_t kWidestSide = 256, kFewestRows = 16;

// The element of an axis of `size` that position `at`, outside it, copies.
int64_t Source(PadMode mode, int64_t at, int64_t size) {
  if (mode == PadMode::kEdge || size == 1)
    return std::clamp<int64_t>(at, 0, size - 1);
  const int64_t period = mode == PadMode::kWrap      ? size
                         : mode == PadMode::kReflect ? 2 * size - 2
                                                     : 2 * size;
  const int64_t phase = (at % period + period) % period;
  return phase < size ? phase : period - phase - (mode == PadMode::kSymmetric);
}

// Covers one side from its outer end inwards, so that a move's junk bytes lie
// nearer the body, where they are overwritten later. Byte `i` from that end
// comes from byte sources[i] of the body.
void AddMoves(const std::vector<int64_t>& sources, bool before,
              int64_t row_bytes, RowRecipe& recipe) {
  for (int64_t done = 0, count = 0; done < std::ssize(sources); done += count) {
    const int64_t* next = &sources[done];
    int64_t low = *next, high = *next;
    for (count = 1; count < std::min(kWindow, std::ssize(sources) - done);
         ++count) {
      if (!recipe.constant &&
          std::max(high, next[count]) - std::min(low, next[count]) >= kWindow)
        break;
      low = std::min(low, next[count]);
      high = std::max(high, next[count]);
    }
    RowRecipe::Move& move = recipe.moves.emplace_back();
    move.from =
        recipe.constant ? 0 : std::min(low, recipe.body_bytes - kWindow);
    move.to = before ? done : row_bytes - done - kWindow;
    for (int64_t i = 0; i < count; ++i)
      move.bytes[before ? i : kWindow - 1 - i] =
          static_cast<uint8_t>(next[i] - move.from);
  }
}

}  // namespace

std::optional<RowRecipe> PlanRows(const Tensor& input, const PadPlan& plan,
                                  int axis) {
  const Dims shape = input.shape();
  const PadAxis& pad = plan.axes[axis];
  const int64_t element = input.element_size(), size = shape[axis];
  const int64_t item = ElementCount(shape.subspan(axis + 1)) * element;
  if (!plan.commutes || size * item < kWindow ||
      std::max(pad.before.width, pad.after.width) * item > kWidestSide ||
      ElementCount(shape.first(axis)) < kFewestRows ||
      !IsRowMajor(shape.subspan(axis), Dims(input.strides()).subspan(axis),
                  element)) {
    return std::nullopt;
  }
  RowRecipe recipe = {.constant = plan.mode == PadMode::kConstant,
                      .body_at = pad.before.width * item,
                      .body_bytes = size * item};
  std::vector<int64_t> sources;  // In constant mode, the bytes themselves.
  sources.reserve(std::max(pad.before.width, pad.after.width) * item);
  for (const bool before : {true, false}) {
    const PadSide& side = before ? pad.before : pad.after;
    sources.clear();
    for (int64_t i = 0; i < side.width; ++i) {
      const int64_t start =
          recipe.constant
              ? 0
              : item *
                    Source(plan.mode, before ? i - side.width : size + i, size);
      for (int64_t byte = 0; byte < item; ++byte)
        sources.push_back(
            recipe.constant
                ? static_cast<int64_t>(side.constant[byte & (element - 1)])
                : start + byte);
    }
    if (!before) std::reverse(sources.begin(), sources.end());
    AddMoves(sources, before, plan.shape[axis] * item, recipe);
  }
  return recipe;
}

}  // namespace headrace::internal
