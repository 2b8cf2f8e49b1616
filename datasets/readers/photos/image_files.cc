#include <memory>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/sources/path_list.h"

namespace headrace {

absl::StatusOr<DatasetPtr> OpenImageFiles(const std::vector<std::string>& paths,
                                          std::optional<Tensor> labels,
                                          const PhotoOptions& options,
                                          DatasetInfo info) {
  FieldSourcePtr source;
  if (labels) {
    if (labels->rank() == 0 || labels->shape()[0] != std::ssize(paths)) {
      return InvalidArgument("there are ", paths.size(),
                             " paths, but the labels have shape ",
                             FormatShape(labels->shape()));
    }
    ABSL_ASSIGN_OR_RETURN(source, ArraySource(ArrayRows(*std::move(labels))));
  }
  ABSL_ASSIGN_OR_RETURN(internal::PathList files,
                        internal::PathList::Open(paths, options));
  const auto fingerprint = [names =
                                files.names_digest()](const Dataset& dataset) {
    return Digest(names).Add(dataset.DigestOfLabels()).value();
  };
  return MakeImageDataset(
      std::make_shared<internal::PathList>(std::move(files)), std::move(source),
      options, std::move(info), {.fingerprint = fingerprint});
}

}  // namespace headrace
