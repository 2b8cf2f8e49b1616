#ifndef HEADRACE_DATASETS_READERS_ARROW_ARROW_H_
#define HEADRACE_DATASETS_READERS_ARROW_ARROW_H_

#include <optional>
#include <string>
#include <vector>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/readers/arrow/c_abi.h"
#include "headrace/datasets/sources/mask_options.h"
#include "headrace/datasets/sources/photo_options.h"

namespace headrace {

struct ArrowOptions {
  std::optional<std::vector<std::string>> columns;
  std::optional<NamedTexts> roles;
  PhotoOptions photos;
  MaskOptions masks;
  std::optional<std::vector<std::string>> classes;
  bool strict_roles = true;

  void Declare(ParamList& list) {
    list.Optional("columns", columns,
                  "The columns to take, in this order. 'a.b' is a member of a "
                  "struct. None means all but an unnamed index of pandas.");
    list.Optional("roles", roles,
                  "For a column whose name and type do not tell it: image, "
                  "mask, boxes, keypoints, per_object or "
                  "array. Boxes may add their format: 'boxes:xywh'.")
        .KeywordOnly();
    photos.Declare(list, /*has_remote_cache=*/false);
    masks.Declare(list, /*keyword_only=*/true);
    list.Optional("classes", classes,
                  "The name of each label. None means those in Hugging Face's "
                  "metadata.")
        .KeywordOnly();
    DeclareStrictRoles(list, strict_roles);
  }
};

// A dataset with a field for each column of a stream of record batches, and for
// each member of a struct. It takes the stream over, also if it fails, reads it
// to its end, and keeps the batches. It copies nothing but a column of labels.
//
// Binary values, and structs of `bytes` and `path`, are image files. Numbers,
// strings, dictionaries of those and lists of them are arrays and text. A null
// makes its sample bad. Hugging Face's metadata gives class names, and its
// images are turned upright and converted to their mode, as that library does.
absl::StatusOr<DatasetPtr> OpenArrow(ArrowArrayStream* stream,
                                     const ArrowOptions& options = {});

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_ARROW_ARROW_H_
