// One sample with all its fields, as a loader would give it. These work on the
// calling thread alone, so also in a forked child. An index outside the dataset
// is kOutOfRange.

#ifndef HEADRACE_DATASETS_BATCH_SAMPLE_FIELDS_H_
#define HEADRACE_DATASETS_BATCH_SAMPLE_FIELDS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "headrace/datasets/transforms/transform.h"

namespace headrace {

// In the dataset's order. A pair gives the fields "data" and "labels".
absl::StatusOr<std::vector<FieldValue>> GetFields(
    const Dataset& dataset, const SampleKey& key,
    const Transform& transform = {});

// The same with a transform for each view, as in LoaderOptions::views.
absl::StatusOr<std::vector<FieldValue>> GetViews(const Dataset& dataset,
                                                 const SampleKey& key,
                                                 const NamedTexts& views);

// The plain steps that the sample gets. Unlike Transform::Resolve, it serves
// steps whose draws depend on the boxes.
absl::StatusOr<std::string> ResolveSteps(const Dataset& dataset,
                                         const SampleKey& key,
                                         const Transform& transform);

// One of info().fields for every sample, as it is stored, and without reading
// the others if the dataset can avoid that.
absl::StatusOr<std::vector<FieldValue>> ReadAllOfField(const Dataset& dataset,
                                                       size_t field);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_BATCH_SAMPLE_FIELDS_H_
