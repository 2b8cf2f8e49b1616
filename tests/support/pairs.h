#ifndef HEADRACE_TESTS_SUPPORT_PAIRS_H_
#define HEADRACE_TESTS_SUPPORT_PAIRS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "headrace/datasets/batch/sample_fields.h"

namespace headrace::test {

struct Pair {
  Tensor data;
  Tensor label;
};

// The first and the last field of one sample.
inline absl::StatusOr<Pair> GetPair(const Dataset& dataset, int64_t index,
                                    const StepList& steps = {},
                                    uint64_t seed = 0, int64_t epoch = 0) {
  ABSL_ASSIGN_OR_RETURN(const auto fields,
                        GetFields(dataset, {seed, epoch, index}, steps));
  return Pair{fields.front().tensor, fields.back().tensor};
}

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_PAIRS_H_
