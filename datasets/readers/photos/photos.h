// Datasets of image files. A sample is an RGB image of [3,H,W] with values 0 to
// 255; see codecs/image/image.h for the formats. Opening lists the files and
// decodes none, so a bad file is an error of its own sample.

#ifndef HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/readers/reader.h"

namespace headrace {

struct PhotoOptions {
  ImageOptions image;
  int64_t cache_bytes = 0;
  std::optional<std::string> cache_folder;
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    image.Declare(list);
    list.Optional("cache_bytes", cache_bytes,
                  "Keep up to this many bytes of decoded pixels on disk, for "
                  "later epochs and runs. 0 keeps none.")
        .AtLeast(0);
    list.Optional("cache_folder", cache_folder,
                  "Where decoded pixels and inflated shards go. None means "
                  "headrace's cache folder.");
    DeclareDType(list, dtype);
  }
};

struct ImageFolderOptions {
  bool allow_empty = false;
  PhotoOptions photos;

  void Declare(ParamList& list) {
    list.Optional(
        "allow_empty", allow_empty,
        "Take a subfolder without images for a class, and not for an error.");
    photos.Declare(list);
  }
};

// A class for each subfolder of `path`, with the images at any depth below it,
// all in torchvision's order. Links are followed. Names that start with a dot
// are passed over.
absl::StatusOr<DatasetPtr> OpenImageFolder(
    const std::string& path, const ImageFolderOptions& options = {});

// Sample i is the file `paths[i]`, with the label `labels[i]`, of any fixed
// shape. Integer scalar labels leave as int64.
absl::StatusOr<DatasetPtr> OpenImageFiles(const std::vector<std::string>& paths,
                                          Tensor labels,
                                          const PhotoOptions& options = {});

struct TarShardsOptions {
  std::optional<std::string> image_field;
  std::optional<std::string> label_field = "cls";
  PhotoOptions photos;

  void Declare(ParamList& list) {
    list.Optional("image_field", image_field,
                  "The field that holds the image. None means the one with an "
                  "image's extension.");
    list.Optional("label_field", label_field,
                  "The field that holds the class, as a decimal integer. None "
                  "gives every sample the label 0.");
    photos.Declare(list);
  }
};

// WebDataset shards, read at random. `pattern` is a file, a folder of them, a
// glob, or a brace pattern such as "train-{000..127}.tar". A sample is a run of
// members whose names agree up to the first dot of the base name; the rest of
// a name is its field. A gzipped shard is inflated once, into the cache folder.
//
// A sample that lacks a field is an error when it is read, and here if all do.
absl::StatusOr<DatasetPtr> OpenTarShards(const std::string& pattern,
                                         const TarShardsOptions& options = {});

Reader ImageFolderReader();
Reader TarShardsReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_
