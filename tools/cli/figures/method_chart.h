#ifndef HEADRACE_TOOLS_CLI_FIGURES_METHOD_CHART_H_
#define HEADRACE_TOOLS_CLI_FIGURES_METHOD_CHART_H_

#include "headrace/core/operator.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"
#include "headrace/tools/cli/figures/svg.h"

namespace headrace::figures {

// Charts where each percentile method lands among the values of the first
// slice. The drawing is empty for an operator without those methods, and if
// there is no choice to show. `op` must have accepted `args` for `input`.
absl::StatusOr<Drawing> DrawMethodChart(const Operator& op, const Tensor& input,
                                        const Args& args);

}  // namespace headrace::figures

#endif  // HEADRACE_TOOLS_CLI_FIGURES_METHOD_CHART_H_
