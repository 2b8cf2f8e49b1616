// Finds which input elements each output element comes from, by changing them
// one at a time and running the operator again. So it works for any operator.

#ifndef HEADRACE_TOOLS_CLI_FIGURES_TRACE_H_
#define HEADRACE_TOOLS_CLI_FIGURES_TRACE_H_

#include <cstdint>
#include <vector>

#include "headrace/core/operator.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"

namespace headrace::figures {

struct Source {
  int64_t index;  // Row-major, in the input.
  double share;   // Of its output element. The shares add up to 1.
};

// The sources of each element of `output`, which `op` gave for `input`. A
// constant has none. An element that equals one of its sources has only that
// source.
absl::StatusOr<std::vector<std::vector<Source>>> TraceSources(
    const Operator& op, const Tensor& input, const Args& args,
    const Tensor& output);

// The elements in row-major order; of complex ones, the real part.
absl::StatusOr<std::vector<double>> RealValues(const Tensor& tensor);

}  // namespace headrace::figures

#endif  // HEADRACE_TOOLS_CLI_FIGURES_TRACE_H_
