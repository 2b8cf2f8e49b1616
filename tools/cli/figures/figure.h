// An SVG figure of any operator: its input beside its output, where each output
// element has the colour of the input element that it comes from.

#ifndef HEADRACE_TOOLS_CLI_FIGURES_FIGURE_H_
#define HEADRACE_TOOLS_CLI_FIGURES_FIGURE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "headrace/core/operator.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"

namespace headrace::figures {

inline constexpr int64_t kMostInputElements = 512;
inline constexpr int64_t kMostOutputElements = 2048;

// Runs `op`. If `varied` names a parameter with choices, there is an output for
// each choice that `op` accepts. Too many elements are an error.
absl::StatusOr<std::string> DrawFigure(const Operator& op, const Tensor& input,
                                       const Args& args,
                                       std::string_view varied = "");

}  // namespace headrace::figures

#endif  // HEADRACE_TOOLS_CLI_FIGURES_FIGURE_H_
