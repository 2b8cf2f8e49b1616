// What the readers of MNIST's and CIFAR's families share.

#ifndef HEADRACE_DATASETS_READERS_CLASSIC_LABELLED_IMAGES_H_
#define HEADRACE_DATASETS_READERS_CLASSIC_LABELLED_IMAGES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/datasets/reader.h"

namespace headrace {

// `mode` if it is given; else test if `path` is a file of that split; else
// train.
Split ChooseSplit(std::optional<Split> mode, const std::string& path);

DatasetInfo InfoOf(std::string_view kind, Split split,
                   std::optional<DType> dtype,
                   std::vector<std::string> classes);

// "0", "1" and so on.
std::vector<std::string> NumberedClasses(int count);

// `labels` as int64 [N], from integers of any width and stride. Fails unless
// there is one label for each of `images`, and each is in [0, classes).
absl::StatusOr<Tensor> CheckedLabels(const Tensor& labels,
                                     std::string_view labels_name,
                                     int64_t images,
                                     std::string_view images_name,
                                     int64_t classes);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_CLASSIC_LABELLED_IMAGES_H_
