// IDX, the format of MNIST: two zero bytes, a type, a rank, a 32-bit size for
// each axis, then the elements, all big-endian. It has no maintained library.

#ifndef HEADRACE_DATASETS_CODECS_IDX_IDX_H_
#define HEADRACE_DATASETS_CODECS_IDX_IDX_H_

#include "headrace/core/tensor.h"
#include "headrace/datasets/codecs/archive/stored_file.h"

namespace headrace {

// The array, contiguous and in the CPU's byte order. Fails unless the file
// holds exactly what its header states, and never allocates for a size that the
// header merely claims.
absl::StatusOr<Tensor> ReadIdx(const StoredFile& file);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_IDX_IDX_H_
