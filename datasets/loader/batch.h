#ifndef HEADRACE_DATASETS_LOADER_BATCH_H_
#define HEADRACE_DATASETS_LOADER_BATCH_H_

#include <cstdint>

#include "headrace/core/tensor.h"

namespace headrace {

// Contiguous tensors with one row per sample. They belong to whoever holds
// them: the loader never touches them again.
struct Batch {
  Tensor data;
  Tensor labels;
  Tensor indices;  // int64: the sample in each row.
  Tensor valid;    // bool: false for padding and for substitutes.

  int64_t size() const { return indices.shape()[0]; }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_LOADER_BATCH_H_
