// These open datasets of image files. By default a sample is an RGB image of
// [3,H,W] with values 0 to 255; see codecs/image/image.h for the formats.
// Opening lists the files and decodes none, so a bad file is an error of its
// own sample.

#ifndef HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/codecs/csv/format.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/reader.h"
#include "headrace/datasets/readers/shards/tar_shards.h"
#include "headrace/datasets/sources/photo_options.h"

namespace headrace {

struct ImageFolderOptions {
  bool allow_empty = false;
  PhotoOptions photos;
  std::optional<std::vector<std::string>> classes;
  std::optional<std::vector<std::string>> extensions;
  bool labelled = true;

  void Declare(ParamList& list) {
    list.Optional(
        "allow_empty", allow_empty,
        "Take a subfolder without images for a class, and not for an error.");
    photos.Declare(list);
    list.Optional(
            "classes", classes,
            "The name of each label, such as the training set's classes. Every "
            "subfolder must be one of them. None means the subfolders, sorted, "
            "unless a sibling named train would number them otherwise. [] "
            "means them "
            "in any case.")
        .KeywordOnly();
    list.Optional("extensions", extensions,
                  "The endings of the files to take, in any letter case. None "
                  "means the usual ones of images.")
        .KeywordOnly();
    list.Optional("labelled", labelled,
                  "False takes every image below the folder, as the one field "
                  "'image'.")
        .KeywordOnly();
  }
};

// A class for each subfolder of `path`, which may be in a bucket, with the
// images at any depth below it, all in torchvision's order. Links are followed.
// Hidden names, and what archivers and desktops leave behind, are passed over.
// An image under an unknown ending is an error, and so are labels that a
// sibling "train" would number otherwise. Without labels it is every image
// below `path`, as the one field "image".
absl::StatusOr<DatasetPtr> OpenImageFolder(
    const std::string& path, const ImageFolderOptions& options = {});

// Sample i is the file `paths[i]`, with the label `labels[i]`, of any fixed
// shape. Integer scalar labels are returned as int64. Without labels it has the
// one field "image".
absl::StatusOr<DatasetPtr> OpenImageFiles(
    const std::vector<std::string>& paths,
    std::optional<Tensor> labels = std::nullopt,
    const PhotoOptions& options = {}, DatasetInfo info = {.kind = "files"});

struct ManifestOptions {
  std::optional<std::string> root;
  std::optional<std::string> image;
  std::optional<std::vector<std::string>> label;
  std::optional<std::vector<std::string>> classes;
  std::optional<std::string> separator;
  std::optional<std::string> suffix;
  CsvFormat format;
  PhotoOptions photos;

  void Declare(ParamList& list) {
    list.Optional("root", root,
                  "The folder of the images. None means the table's own.")
        .Path();
    list.Optional("image", image,
                  "The column of file names. None means the first.");
    list.Optional("label", label,
                  "The column of class names or numbers, or several columns of "
                  "numbers. None gives the one field 'image'.");
    list.Optional("classes", classes,
                  "The name of each label, such as the training set's classes. "
                  "None means the column's words, sorted.");
    list.Optional("separator", separator,
                  "What parts the classes in a cell that lists several. The "
                  "label is then a row of zeros and ones.");
    list.Optional("suffix", suffix,
                  "What to add to each name, such as '.jpg'. None adds an "
                  "image's extension where a name lacks it.");
    format.Declare(list, /*is_manifest=*/true);
    photos.Declare(list);
  }
};

// The files that a column of a CSV table names, with the labels in other
// columns. docs/photos.md tells what labels each kind of column gives.
absl::StatusOr<DatasetPtr> OpenManifest(const std::string& csv,
                                        const ManifestOptions& options = {});

Reader ImageFolderReader();
Reader ManifestReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PHOTOS_H_
