#ifndef HEADRACE_DATASETS_READERS_SHARDS_TAR_SHARDS_H_
#define HEADRACE_DATASETS_READERS_SHARDS_TAR_SHARDS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/reader.h"
#include "headrace/datasets/sources/mask_options.h"
#include "headrace/datasets/sources/photo_options.h"

namespace headrace {

struct TarShardsOptions {
  std::optional<std::string> image_field;
  std::optional<std::string> label_field = "cls";
  PhotoOptions photos;
  std::optional<NamedTexts> fields;
  MaskOptions masks;
  bool allow_missing_end = false;
  bool strict_roles = true;

  void Declare(ParamList& list) {
    list.Optional("image_field", image_field,
                  "The field that holds the image. None means the one with an "
                  "image's extension.");
    list.Optional("label_field", label_field,
                  "The field that holds the class, as a decimal integer. None "
                  "gives every sample the label 0.");
    photos.Declare(list);
    list.Optional(
            "fields", fields,
            "Named fields, in place of an image and a label: for each, the "
            "endings of its member, such as 'jpg;png'. The role follows "
            "from the name or the ending, or is given: 'mask:seg.png'.")
        .KeywordOnly();
    masks.Declare(list, /*keyword_only=*/true);
    list.Optional("allow_missing_end", allow_missing_end,
                  "Take a shard without an end mark as it is, though it may "
                  "have been cut off between two members.")
        .KeywordOnly();
    DeclareStrictRoles(list, strict_roles);
  }
};

// WebDataset shards, with random access. `pattern` is a file, a folder of them,
// a glob, or a brace pattern such as "train-{000..127}.tar", or several of
// those joined by "::". A sample is a run
// of members whose names agree up to the first dot of the base name; the rest
// of a name is its field. A gzipped shard is inflated once, into the cache
// folder.
//
// A sample that lacks a field is an error when it is read. If every sample
// lacks it, opening fails.
absl::StatusOr<DatasetPtr> OpenTarShards(const std::string& pattern,
                                         const TarShardsOptions& options = {});

// Writes NAME.index beside each shard, with which it opens unread wherever the
// two are copied or served. The shards must be local and not compressed. `done`
// is told of each, one call at a time.
struct IndexedShard {
  std::string index_path;
  int64_t members = 0;
  int64_t of = 0;  // How many shards there are.
};
absl::Status IndexTarShards(
    const std::string& pattern,
    const std::function<void(const IndexedShard&)>& done = nullptr);

Reader TarShardsReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_SHARDS_TAR_SHARDS_H_
