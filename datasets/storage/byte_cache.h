#ifndef HEADRACE_DATASETS_STORAGE_BYTE_CACHE_H_
#define HEADRACE_DATASETS_STORAGE_BYTE_CACHE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/storage/slot_file.h"

namespace headrace::internal {

// The bytes of remote samples, on disk. In version 1 a slot has their count, a
// seal of their checksum and the sample's index, and then the bytes.
class ByteCache {
 public:
  // It keeps nothing.
  ByteCache() = default;

  // `place` is a digest of where the samples are, and `content` of what they
  // are there.
  static absl::StatusOr<ByteCache> Open(
      const std::optional<std::string>& folder, uint64_t place,
      uint64_t content, int64_t samples, int64_t limit);

  // What is stored for the sample, or else what `fetch` gives, which is then
  // stored.
  absl::StatusOr<Tensor> Through(
      int64_t index, absl::FunctionRef<absl::StatusOr<Tensor>()> fetch) const;

 private:
  std::shared_ptr<SlotFile> file_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_BYTE_CACHE_H_
