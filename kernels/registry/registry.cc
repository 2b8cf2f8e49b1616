#include "headrace/kernels/registry/registry.h"

#include <vector>

#include "absl/base/no_destructor.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/normalize/normalize.h"
#include "headrace/kernels/pad/pad.h"
#include "headrace/kernels/percentile/percentile.h"
#include "headrace/kernels/reshape/reshape.h"
#include "headrace/kernels/resize/resize.h"
#include "headrace/kernels/transpose/transpose.h"

namespace headrace {
namespace {

std::vector<Operator> BuiltInOperators() {
  // One to a line, so that additions merge.
  // clang-format off
  return {
      CastOperator(),
      FlattenOperator(),
      MedianOperator(),
      NanMedianOperator(),
      NanPercentileOperator(),
      NanQuantileOperator(),
      NormalizeOperator(),
      PadOperator(),
      PercentileOperator(),
      QuantileOperator(),
      ReshapeOperator(),
      ResizeOperator(),
      SqueezeOperator(),
      TransposeOperator(),
      UnsqueezeOperator(),
  };
  // clang-format on
}

}  // namespace

Registry<Operator>& Operators() {
  static absl::NoDestructor<Registry<Operator>> registry("operator",
                                                         BuiltInOperators());
  return *registry;
}

}  // namespace headrace
