#include "headrace/datasets/loader/loader_plan.h"

#include <cmath>
#include <utility>
#include <vector>

#include "headrace/datasets/batch/runner.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/kernels/simd/target.h"

namespace headrace::internal {
namespace {

absl::StatusOr<SamplePlan> MakePlan(const DatasetInfo& info,
                                    const LoaderOptions& options) {
  std::vector<View> views(1);
  if (options.views) {
    ABSL_ASSIGN_OR_RETURN(views, ParseViews(*options.views));
  } else {
    ABSL_ASSIGN_OR_RETURN(views[0].steps, Transform::Parse(options.transform));
  }
  if (!views.empty() && views[0].steps.mixes_samples() &&
      options.collate == Collate::kList)
    return InvalidArgument("a step that mixes samples cannot serve a list");
  ABSL_ASSIGN_OR_RETURN(SamplePlan plan,
                        SamplePlan::Create(info, std::move(views)));
  // These options ask for a layout of the caller's own.
  if (options.makes_model_inputs && options.collate == Collate::kStack &&
      !options.channels_last)
    ABSL_RETURN_IF_ERROR(plan.Emit());
  ABSL_RETURN_IF_ERROR(CheckShapes(plan, options.seed));
  return plan;
}

}  // namespace

absl::StatusOr<LoaderPlan> LoaderPlan::Create(DatasetPtr dataset,
                                              LoaderOptions options) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  if (dataset == nullptr) return InvalidArgument("the dataset is null");
  constexpr int64_t kMostSamples = int64_t{1} << 60;
  if (dataset->size() < 0 || dataset->size() > kMostSamples)
    return InvalidArgument("a dataset cannot have ", dataset->size(),
                           " samples");
  ABSL_RETURN_IF_ERROR(options.Resolve());
  ABSL_ASSIGN_OR_RETURN(SamplePlan plan, MakePlan(dataset->info(), options));
  ABSL_ASSIGN_OR_RETURN(Order order, Order::Create(*dataset, options));
  constexpr int kFileReadsInFlight = 32;
  // A network needs more in flight: this allows 1 GB/s at 250 ms a request.
  const double bytes_ahead = options.read_threads        ? INFINITY
                             : dataset->info().is_remote ? 256 << 20
                                                         : 32 << 20;
  options.read_threads = options.read_threads.value_or(
      dataset->info().is_remote ? kRequestsInFlight : kFileReadsInFlight);
  return LoaderPlan{std::move(dataset), std::move(plan), std::move(options),
                    std::move(order), bytes_ahead};
}

}  // namespace headrace::internal
