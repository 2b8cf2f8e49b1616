// Datasets of image files. By default a sample is an RGB image of [3,H,W] with
// values 0 to 255; see codecs/image/image.h for the formats. Opening lists the
// files and decodes none, so a bad file is an error of its own sample.

#ifndef HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_

#include <string>
#include <vector>

#include <cstdint>
#include <functional>
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/reader.h"
#include "headrace/datasets/sources/photo_options.h"

namespace headrace {

// A class for each subfolder of `path`, with the images at any depth below it,
// all in torchvision's order. Links are followed. Hidden names, and what
// archivers and desktops leave behind, are passed over. An image under an
// unknown ending is an error, and so are labels that a sibling "train" would
// number otherwise. Without labels it is every image below `path`, as the one
// field "image".
absl::StatusOr<DatasetPtr> OpenImageFolder(
    const std::string& path, const ImageFolderOptions& options = {});

// Sample i is the file `paths[i]`, with the label `labels[i]`, of any fixed
// shape. Integer scalar labels are returned as int64.
absl::StatusOr<DatasetPtr> OpenImageFiles(const std::vector<std::string>& paths,
                                          Tensor labels,
                                          const PhotoOptions& options = {});

// The same for inference: the one field "image".
absl::StatusOr<DatasetPtr> OpenUnlabelledImages(
    const std::vector<std::string>& paths, const PhotoOptions& options = {});

// The files that a column of a CSV table names, with the labels in other
// columns. docs/photos.md tells what labels each kind of column gives.
absl::StatusOr<DatasetPtr> OpenManifest(const std::string& csv,
                                        const ManifestOptions& options = {});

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

Reader ImageFolderReader();
Reader ManifestReader();
Reader TarShardsReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_
