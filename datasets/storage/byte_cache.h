#ifndef HEADRACE_DATASETS_STORAGE_BYTE_CACHE_H_
#define HEADRACE_DATASETS_STORAGE_BYTE_CACHE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/storage/slot_file.h"

namespace headrace::internal {

// The bytes of remote samples, on disk. A slot has two counts and a seal of the
// rest and of the sample's index, then the bytes, and then their version.
class ByteCache {
 public:
  struct Entry {
    Tensor bytes;
    std::string version;
    uint64_t seal = 0;  // It tells this entry from any other.
  };

  // It keeps nothing.
  ByteCache() = default;

  // `place` is a digest of where the samples are, and `content` of what they
  // are there.
  static absl::StatusOr<ByteCache> Open(
      const std::optional<std::string>& folder, uint64_t place,
      uint64_t content, int64_t samples, int64_t limit);

  std::optional<Entry> Find(int64_t index) const;

  // Keeps the bytes if there is room for them, and if `is_sound` then agrees.
  // Returns their seal, or 0.
  uint64_t Store(int64_t index, const Tensor& bytes, std::string_view version,
                 absl::FunctionRef<bool()> is_sound) const;

 private:
  std::shared_ptr<SlotFile> file_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_BYTE_CACHE_H_
