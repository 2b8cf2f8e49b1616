#ifndef HEADRACE_DATASETS_LABELS_H_
#define HEADRACE_DATASETS_LABELS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/datasets/dataset.h"

namespace headrace {

// The label of a dataset that has class labels.
inline int64_t ClassOf(const Dataset& dataset, int64_t index) {
  int64_t label = 0;
  dataset.ReadLabel(index, reinterpret_cast<std::byte*>(&label));
  return label;
}

}  // namespace headrace

#endif  // HEADRACE_DATASETS_LABELS_H_
