// A file with a slot of bytes for each sample, which any number of threads and
// processes fill and read: a table of offsets and sizes, then the slots. It
// vouches for no content, so its users seal what they write. Nothing is
// evicted, which is best for shuffled epochs: slots are given out until the
// file reaches its limit.

#ifndef HEADRACE_DATASETS_STORAGE_SLOT_FILE_H_
#define HEADRACE_DATASETS_STORAGE_SLOT_FILE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "headrace/core/status.h"

namespace headrace::internal {

class SlotFile {
 public:
  struct Extent {
    int64_t offset = 0;
    int64_t bytes = 0;
  };

  // The file is made if it is missing. A write that fails, as on a full disk,
  // gives a warning that ends with `advice`, and nothing is stored after it.
  static absl::StatusOr<std::unique_ptr<SlotFile>> Open(std::string path,
                                                        int64_t samples,
                                                        int64_t limit,
                                                        std::string advice);

  SlotFile(const SlotFile&) = delete;
  SlotFile& operator=(const SlotFile&) = delete;
  ~SlotFile();

  // A sample's slot, which lies within the file, or zeros if it has none.
  Extent Find(int64_t index) const;

  // The offset of a slot of at least this size, which is made if the limit
  // allows; or 0.
  int64_t Reserve(int64_t index, int64_t bytes);

  bool ReadAt(int64_t offset, int64_t bytes, void* out) const;
  void WriteAt(int64_t offset, int64_t bytes, const void* data);

 private:
  SlotFile(std::string path, int descriptor, int64_t samples, int64_t limit,
           std::string advice)
      : path_(std::move(path)),
        advice_(std::move(advice)),
        descriptor_(descriptor),
        table_bytes_(samples * int64_t{sizeof(Extent)}),
        limit_(limit) {}

  void StopWriting(int error);

  const std::string path_, advice_;
  const int descriptor_;
  const int64_t table_bytes_;
  const int64_t limit_;
  std::atomic<bool> failed_ = false;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_SLOT_FILE_H_
