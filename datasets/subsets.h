// Datasets made of other datasets. They share the samples and copy none.

#ifndef HEADRACE_DATASETS_SUBSETS_H_
#define HEADRACE_DATASETS_SUBSETS_H_

#include <cstdint>
#include <vector>

#include "headrace/core/params.h"
#include "headrace/datasets/dataset.h"

namespace headrace {

// Sample i is `dataset`'s sample `indices[i]`. An index outside it is
// kOutOfRange.
absl::StatusOr<DatasetPtr> Subset(DatasetPtr dataset,
                                  std::vector<int64_t> indices);

// The datasets' samples, one dataset after another. Their fields must agree in
// name, role, dtype and rank, and may come in any order. Only the primary field
// and the label may have other names. The result has the first dataset's names
// and order. Any classes and columns that they name must agree too.
absl::StatusOr<DatasetPtr> Concatenate(std::vector<DatasetPtr> datasets);

struct SplitOptions {
  double validation_fraction = 0.1;
  uint64_t seed = 0;
  bool stratify = false;

  void Declare(ParamList& list) {
    list.Optional("validation_fraction", validation_fraction,
                  "The share of the samples that is held out.")
        .Between(0, 1);
    list.Optional("seed", seed, "Decides which samples are held out.");
    list.Optional("stratify", stratify,
                  "Hold out that share of each class, to within one sample.");
  }
};

struct SplitIndices {
  std::vector<int64_t> train;
  std::vector<int64_t> validation;
};

// Two ascending lists for Subset, which between them hold each sample once.
// `validation` has size * validation_fraction entries, rounded.
absl::StatusOr<SplitIndices> RandomSplit(const Dataset& dataset,
                                         const SplitOptions& options = {});

}  // namespace headrace

#endif  // HEADRACE_DATASETS_SUBSETS_H_
