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
  return {
      CastOperator(),       NormalizeOperator(),     MedianOperator(),
      NanMedianOperator(),  NanPercentileOperator(), NanQuantileOperator(),
      PercentileOperator(), QuantileOperator(),      ReshapeOperator(),
      SqueezeOperator(),    UnsqueezeOperator(),     FlattenOperator(),
      PadOperator(),        TransposeOperator(),
      ResizeOperator(),
      TransposeOperator(),
  };
}

}  // namespace

Registry<Operator>& Operators() {
  static absl::NoDestructor<Registry<Operator>> registry("operator",
                                                         BuiltInOperators());
  return *registry;
}

}  // namespace headrace
