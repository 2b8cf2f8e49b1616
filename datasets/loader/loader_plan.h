#ifndef HEADRACE_DATASETS_LOADER_LOADER_PLAN_H_
#define HEADRACE_DATASETS_LOADER_LOADER_PLAN_H_

#include "headrace/datasets/batch/sample_plan.h"
#include "headrace/datasets/loader/options.h"
#include "headrace/datasets/loader/order.h"

namespace headrace::internal {

// What all of a loader's batches are made from.
struct LoaderPlan {
  // Checks all that can be checked before a sample is read.
  static absl::StatusOr<LoaderPlan> Create(DatasetPtr dataset,
                                           LoaderOptions options);

  DatasetPtr dataset;
  SamplePlan samples;
  LoaderOptions options;
  Order order;
  // About how many bytes of files are fetched ahead, or are being fetched.
  double bytes_ahead;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_LOADER_LOADER_PLAN_H_
