#ifndef HEADRACE_DATASETS_ARRAYS_H_
#define HEADRACE_DATASETS_ARRAYS_H_

#include "headrace/core/tensor.h"
#include "headrace/datasets/dataset.h"

namespace headrace {

// A dataset over tensors in memory, of any strides, which it shares and does
// not copy. Sample i has the fields "data" and "labels", which are `data[i]`
// and `labels[i]`. Images must be [N,C,H,W], which may be a view of [N,H,W,C]
// memory. Integer scalar labels of any width are returned as int64.
//
// The size and the fields of `info` come from the tensors, and an
// empty `kind` becomes "arrays". Fails if the counts differ, or if there are
// `classes` and a label is outside them.
absl::StatusOr<DatasetPtr> MakeArrayDataset(Tensor data, Tensor labels,
                                            DatasetInfo info = {});

}  // namespace headrace

#endif  // HEADRACE_DATASETS_ARRAYS_H_
