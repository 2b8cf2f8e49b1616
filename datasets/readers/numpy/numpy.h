// Datasets in NumPy's files, which are read whole into memory.
//
// Two arrays that are data and labels give a pair: by the options, or by the
// names of MedMNIST (train_images, train_labels), of Keras (x_train, y_train)
// or of `headrace export` (data, labels). Any other arrays give named fields.
// There NAME.offsets cuts NAME into a list, and in a folder NAME.json is text.

#ifndef HEADRACE_DATASETS_READERS_NUMPY_NUMPY_H_
#define HEADRACE_DATASETS_READERS_NUMPY_NUMPY_H_

#include <optional>
#include <string>

#include "headrace/datasets/reader.h"
#include "headrace/datasets/sources/mask_options.h"
#include "headrace/datasets/storage/remote_options.h"

namespace headrace {

struct NumpyOptions {
  std::string mode = "train";
  std::optional<std::string> data, labels;
  std::optional<bool> channels_last;
  std::optional<NamedTexts> roles;
  std::optional<DType> dtype;
  bool strict_roles = true;
  RemoteOptions remote;

  void Declare(ParamList& list) {
    list.Optional(
        "mode", mode,
        "The split, if the arrays' names have one: train, val or test.");
    list.Optional("data", data,
                  "The array of the samples. None finds it by its name.")
        .KeywordOnly();
    list.Optional("labels", labels,
                  "The array of the labels. Beside a single npy file, it is a "
                  "file's name.")
        .KeywordOnly();
    list.Optional("channels_last", channels_last,
                  "Whether images are [N,H,W,C]. None means that they are if "
                  "only that axis has at most 4 entries.")
        .KeywordOnly();
    list.Optional("roles", roles,
                  "For a named field whose name does not tell it: image, mask, "
                  "boxes, keypoints, per_object or array.")
        .KeywordOnly();
    DeclareDType(list, dtype);
    DeclareStrictRoles(list, strict_roles);
    remote.Declare(list, /*has_cache=*/false);
  }
};

// `path` is a file or its URL, or for OpenNpy a folder of files.
absl::StatusOr<DatasetPtr> OpenNpy(const std::string& path,
                                   const NumpyOptions& options = {});
absl::StatusOr<DatasetPtr> OpenNpz(const std::string& path,
                                   const NumpyOptions& options = {});

Reader NpyReader();
Reader NpzReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_NUMPY_NUMPY_H_
