#ifndef HEADRACE_DATASETS_LABELS_H_
#define HEADRACE_DATASETS_LABELS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/dataset.h"

namespace headrace {

// Whether each sample's label is an array of one shape.
bool HasStackedLabels(const DatasetInfo& info);

// Every sample's label, as [samples,...]. It needs HasStackedLabels(), and
// reads no other field if the dataset can avoid that.
absl::StatusOr<Tensor> ReadLabels(const Dataset& dataset);

// ReadLabels() for class labels. If there are none, the error says that
// `purpose` needs them.
absl::StatusOr<Tensor> ReadClassLabels(const Dataset& dataset,
                                       std::string_view purpose);

namespace internal {

// Integer labels of [samples], in any width, which leave a dataset as int64.
class ClassLabels {
 public:
  static bool Suits(const Tensor& labels) {
    return labels.rank() == 1 && IsInteger(labels.dtype());
  }

  explicit ClassLabels(Tensor labels);

  int64_t operator()(int64_t index) const {
    return widen_(labels_.data() + index * stride_);
  }

  // Fails unless int64 holds each label, and it is from `least` up to any
  // number of `classes`.
  absl::Status Check(int64_t least, int64_t classes) const;

 private:
  Tensor labels_;
  int64_t stride_;
  int64_t (*widen_)(const std::byte*) = nullptr;
};

}  // namespace internal

}  // namespace headrace

#endif  // HEADRACE_DATASETS_LABELS_H_
