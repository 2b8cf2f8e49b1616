#ifndef HEADRACE_DATASETS_SOURCES_FILE_LIST_H_
#define HEADRACE_DATASETS_SOURCES_FILE_LIST_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/tensor.h"

namespace headrace {

// One encoded file for each sample, wherever it is kept. Any number of threads
// may call it at once.
class FileList {
 public:
  virtual ~FileList() = default;

  virtual int64_t size() const = 0;

  // The file's bytes. An error names the file.
  virtual absl::StatusOr<Tensor> Fetch(int64_t index) const = 0;

  // Files that lie side by side, such as the members of one sample in a shard,
  // are fetched as one.
  class Bundle {
   public:
    virtual ~Bundle() = default;
    virtual absl::StatusOr<std::vector<Tensor>> Fetch(int64_t index) const = 0;
  };

  // The bundle that the list's files are in, or null; and their position in it.
  virtual std::pair<const Bundle*, size_t> bundle() const { return {}; }

  // Whether Fetch() may wait for storage, and for a network.
  virtual bool waits() const { return true; }
  virtual bool is_remote() const { return false; }

  // The file's path, byte for byte, or empty if it has none.
  virtual std::string Origin(int64_t index) const = 0;

  // The name of the file in messages.
  std::string Name(int64_t index) const;

  // Fingerprint() tells which files these are, and is the same wherever they
  // are moved. Place() tells where they are, and names their caches.
  virtual uint64_t Fingerprint() const = 0;
  virtual uint64_t Place() const { return Fingerprint(); }
};

using FileListPtr = std::shared_ptr<const FileList>;

// Each is the bytes of a file, as uint8 of rank 1, which the list shares.
absl::StatusOr<FileListPtr> FilesInMemory(std::vector<Tensor> files);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_SOURCES_FILE_LIST_H_
