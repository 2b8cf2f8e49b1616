#ifndef HEADRACE_DATASETS_READERS_PHOTOS_OPTIONS_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include <vector>
#include "headrace/datasets/codecs/image/image.h"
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
                  "headrace's cache folder.")
        .Path();
    DeclareDType(list, dtype);
  }
};

struct ImageFolderOptions {
  bool allow_empty = false;
  PhotoOptions photos;
  std::optional<std::vector<std::string>> classes;
  std::optional<std::vector<std::string>> extensions;

  void Declare(ParamList& list) {
    list.Optional(
        "allow_empty", allow_empty,
        "Take a subfolder without images for a class, and not for an error.");
    photos.Declare(list);
    list.Optional(
        "classes", classes,
        "The name of each label, such as the training set's classes. Every "
        "subfolder must be one of them. None means the subfolders, sorted.");
    list.Optional("extensions", extensions,
                  "The endings of the files to take, in any letter case. None "
                  "means the usual ones of images.");
  }
};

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

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_OPTIONS_H_
