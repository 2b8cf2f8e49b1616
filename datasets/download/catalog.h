// The datasets that are known by name, and where they are published.

#ifndef HEADRACE_DATASETS_DOWNLOAD_CATALOG_H_
#define HEADRACE_DATASETS_DOWNLOAD_CATALOG_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/registry.h"

namespace headrace {

struct RemoteFile {
  std::string name;      // Without any folder.
  std::string checksum;  // SHA-256 or MD5, in lower-case hex.
};

struct RemoteDataset {
  std::string name;  // Also its reader's kind, and its folder in the cache.
  std::vector<RemoteFile> files;
  std::vector<std::string> mirrors;  // URLs of folders, best first.
  int64_t max_file_bytes = 0;        // A server that sends more is dropped.
};

const Registry<RemoteDataset>& RemoteDatasets();

// The dataset's folder in the cache, which may not exist.
absl::StatusOr<std::string> CachedFolder(const RemoteDataset& dataset);

// CachedFolder(), if it has anything in it. The error says how to fill it.
absl::StatusOr<std::string> FindInCache(const RemoteDataset& dataset);

// Instructions for downloading by hand: "put a, b (from URL) in FOLDER".
std::string ManualSteps(const RemoteDataset& dataset, std::string_view folder);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_DOWNLOAD_CATALOG_H_
