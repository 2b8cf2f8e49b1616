// Tells what a file is from its first bytes, since its name may lie.

#ifndef HEADRACE_DATASETS_STORAGE_SNIFF_H_
#define HEADRACE_DATASETS_STORAGE_SNIFF_H_

#include <cstdint>
#include <string_view>

#include "headrace/core/status.h"

namespace headrace {

inline constexpr int64_t kSniffBytes = 512;

enum class Content {
  kEmpty,
  kGzip,
  kZip,
  kTar,
  kOtherCompression,  // xz, zstd, bzip2, 7z and more.
  kWebPage,           // Or a server's error, in XML.
  kLfsPointer,
  kImage,
  kIdx,
  kNpy,
  kPickle,
  kOtherFormat,  // PDF, Parquet, HDF5 and more.
  kText,
  kBinary,
};

struct Sniffed {
  Content content;
  std::string_view description;  // "a web page", "xz-compressed data".
};

// `head` is the first kSniffBytes of a file, or more, or all of it.
Sniffed Sniff(std::string_view head);

// kDataLoss: "NAME: expected EXPECTED, found a web page", and any remedy.
absl::Status WrongContent(std::string_view name, std::string_view expected,
                          std::string_view head);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_SNIFF_H_
