#ifndef HEADRACE_TOOLS_CLI_FIGURES_METHOD_CHART_H_
#define HEADRACE_TOOLS_CLI_FIGURES_METHOD_CHART_H_

#include "headrace/core/operator.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"
#include "headrace/tools/cli/figures/svg.h"

namespace headrace::figures {

// Where each percentile method lands among the values of the first slice. It is
// empty for other operators, and if there is no choice to show. `args` are ones
// that `op` has accepted for `input`.
absl::StatusOr<Drawing> DrawMethodChart(const Operator& op, const Tensor& input,
                                        const Args& args);

}  // namespace headrace::figures

#endif  // HEADRACE_TOOLS_CLI_FIGURES_METHOD_CHART_H_
