// These give one sample with all its fields, as a loader would. They work on
// the calling thread alone, so also in a forked child. An index outside the
// dataset is kOutOfRange.

#ifndef HEADRACE_DATASETS_BATCH_SAMPLE_FIELDS_H_
#define HEADRACE_DATASETS_BATCH_SAMPLE_FIELDS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "headrace/datasets/batch/sample_plan.h"
#include "headrace/datasets/dataset.h"

namespace headrace {

// Returns the fields of sample `key.index`, in the dataset's order. `steps` may
// be a Transform.
absl::StatusOr<std::vector<FieldValue>> GetFields(const Dataset& dataset,
                                                  const SampleKey& key,
                                                  const StepList& steps = {});

// Returns them under each of several views, as LoaderOptions::views does.
absl::StatusOr<std::vector<FieldValue>> GetViews(const Dataset& dataset,
                                                 const SampleKey& key,
                                                 std::vector<View> views);

// Returns the plain steps that the sample gets. Unlike Transform::Resolve, it
// serves steps whose draws depend on the boxes.
absl::StatusOr<std::string> ResolveSteps(const Dataset& dataset,
                                         const SampleKey& key,
                                         const StepList& steps);

// Returns one of info().fields for every sample, as it is stored, and without
// reading the others if the dataset can avoid that.
absl::StatusOr<std::vector<FieldValue>> ReadAllOfField(const Dataset& dataset,
                                                       size_t field);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_BATCH_SAMPLE_FIELDS_H_
