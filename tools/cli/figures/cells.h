// A tensor as a grid of coloured cells.

#ifndef HEADRACE_TOOLS_CLI_FIGURES_CELLS_H_
#define HEADRACE_TOOLS_CLI_FIGURES_CELLS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "headrace/core/tensor.h"
#include "headrace/tools/cli/figures/svg.h"

namespace headrace::figures {

struct CellStyle {
  Colour fill = kPaper;
  bool dashed = false;
};

// Pale colours that run from red to violet over `count` elements.
Colour ColourOf(int64_t index, int64_t count);

// To four significant digits.
std::string ShortNumber(double value);

// Draws `tensor` as a grid, headed by `caption`, the dtype and the shape. The
// last axis runs across, the two before it down, and earlier ones across and
// down in turn, with wider gaps. `styles` has an entry for each element, in
// row-major order.
Drawing DrawCells(std::string_view caption, const Tensor& tensor,
                  absl::Span<const CellStyle> styles);

}  // namespace headrace::figures

#endif  // HEADRACE_TOOLS_CLI_FIGURES_CELLS_H_
