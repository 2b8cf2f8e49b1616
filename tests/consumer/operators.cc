// Prints results that any other order of operations would change. NumPy gave
// those in operators.txt.

#include <cstdio>
#include <vector>

#include "headrace/kernels/pad/pad.h"
#include "headrace/kernels/percentile/percentile.h"

namespace {

using headrace::Tensor;

absl::Status Run(const std::vector<float>& values) {
  ABSL_ASSIGN_OR_RETURN(const Tensor x,
                        Tensor::FromValues<float>({3, 1000}, values));
  ABSL_ASSIGN_OR_RETURN(const Tensor padded,
                        headrace::Pad(x, {.pad_width = {{0, 0}, {1, 0}},
                                          .mode = headrace::PadMode::kMean}));
  ABSL_ASSIGN_OR_RETURN(const Tensor levels,
                        headrace::Percentile(x, {.q = 37.3, .axis = 1}));
  for (int row = 0; row < 3; ++row) {
    std::printf("%.9g %.9g\n", padded.Row(row).values<float>()[0],
                levels.values<float>()[row]);
  }
  return absl::OkStatus();
}

}  // namespace

int main() {
  std::vector<float> values;
  for (int i = 0; i < 3000; ++i)
    values.push_back(static_cast<float>(i * i % 2003 - 1000) * 0.37f);
  const absl::Status status = Run(values);
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
