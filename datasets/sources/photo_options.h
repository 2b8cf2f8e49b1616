#ifndef HEADRACE_DATASETS_SOURCES_PHOTO_OPTIONS_H_
#define HEADRACE_DATASETS_SOURCES_PHOTO_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include <vector>
#include "headrace/datasets/codecs/csv/format.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/reader.h"
#include "headrace/datasets/sources/mask_options.h"
#include "headrace/datasets/storage/remote_options.h"

namespace headrace {

struct PhotoOptions {
  ImageOptions image;
  int64_t cache_bytes = 0;
  std::optional<std::string> cache_folder;
  std::optional<DType> dtype;
  RemoteOptions remote;
  int64_t entry_point_bytes = 512 << 20;

  // A reader of folders alone leaves out the options for URLs.
  void Declare(ParamList& list, bool takes_urls = true) {
    image.Declare(list);
    list.Optional("cache_bytes", cache_bytes,
                  "Keep up to this many bytes of decoded pixels on disk, for "
                  "later epochs and runs. 0 keeps none.")
        .AtLeast(0);
    list.Optional("cache_folder", cache_folder,
                  "Where decoded pixels, indices and copies of shards go. None "
                  "means headrace's cache folder.")
        .Path();
    DeclareDType(list, dtype);
    list.Optional("entry_point_bytes", entry_point_bytes,
                  "The most memory for notes of where a JPEG's blocks start, "
                  "by which later epochs jump to their crops.")
        .AtLeast(0)
        .KeywordOnly();
    if (takes_urls) remote.Declare(list);
  }
};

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
    photos.Declare(list, /*takes_urls=*/false);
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

}  // namespace headrace

#endif  // HEADRACE_DATASETS_SOURCES_PHOTO_OPTIONS_H_
