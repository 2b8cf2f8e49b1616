#include "headrace/datasets/readers/classic/labelled_images.h"

#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "headrace/datasets/readers/discovery/locate.h"
#include "headrace/kernels/cast/cast.h"

namespace headrace {

Split ChooseSplit(std::optional<Split> mode, const std::string& path) {
  if (mode) return *mode;
  const std::string key =
      NameKey(std::filesystem::path(path).filename().string());
  const bool named =
      key == "test" || key == "test-bin" || key.starts_with("test-batch") ||
      (key.ends_with("-ubyte") &&
       (absl::StrContains(key, "t10k-") || absl::StrContains(key, "test-")));
  std::error_code ignored;
  return named && std::filesystem::is_regular_file(path, ignored)
             ? Split::kTest
             : Split::kTrain;
}

DatasetInfo InfoOf(std::string_view kind, Split split,
                   std::optional<DType> dtype,
                   std::vector<std::string> classes) {
  return {.kind = std::string(kind),
          .split = std::string(NameOf(split)),
          .dtype = dtype,
          .classes = std::move(classes)};
}

std::vector<std::string> NumberedClasses(int count) {
  std::vector<std::string> classes;
  for (int i = 0; i < count; ++i) classes.push_back(absl::StrCat(i));
  return classes;
}

absl::StatusOr<Tensor> CheckedLabels(const Tensor& labels,
                                     std::string_view labels_name,
                                     int64_t images,
                                     std::string_view images_name,
                                     int64_t classes) {
  if (labels.rank() != 1 || !IsInteger(labels.dtype())) {
    return DataLoss(labels_name,
                    ": expected labels, as integers of shape [N], found ",
                    Describe(labels));
  }
  if (labels.size() != images) {
    return DataLoss(labels_name, ": it has ", labels.size(), " labels, but ",
                    images_name, " has ", images, " images");
  }
  if (images == 0) return DataLoss(images_name, ": it holds no images");
  ABSL_ASSIGN_OR_RETURN(Tensor wide,
                        Tensor::Allocate(DType::kInt64, labels.shape()));
  ABSL_RETURN_IF_ERROR(CastInto(labels, {.dtype = DType::kInt64}, wide));
  int64_t index = 0;
  for (const int64_t label : wide.values<int64_t>()) {
    if (label < 0 || label >= classes) {
      return DataLoss(labels_name, ": sample ", index, " has label ", label,
                      ", which is out of the range 0 to ", classes - 1);
    }
    ++index;
  }
  return wide;
}

}  // namespace headrace
