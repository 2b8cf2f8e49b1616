#ifndef HEADRACE_DATASETS_READERS_SHARDS_SHARD_FILE_H_
#define HEADRACE_DATASETS_READERS_SHARDS_SHARD_FILE_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "headrace/datasets/readers/shards/shard_index.h"
#include "headrace/datasets/storage/cache_section.h"
#include "headrace/datasets/storage/storage.h"

namespace headrace::internal {

// Where a shard's members are read.
struct ShardFile {
  std::string name;      // As it was given, but absolute. It may hold a secret.
  std::string tar_name;  // That, or the inflated copy of a gzipped shard.
  uint64_t identity = 0;
  uint32_t head_digest = 0;
};

// Finds shards and their indices. Any number of threads may use it at once.
class ShardOpener {
 public:
  ShardOpener(const Storage& storage, std::optional<std::string> cache_folder)
      : storage_(storage), cache_folder_(std::move(cache_folder)) {}

  // The index is the one beside the shard, or else the one in the cache, or
  // else it is made and cached.
  absl::StatusOr<std::pair<ShardFile, ShardIndex>> Open(
      const std::string& name);

 private:
  // The cache is touched only if it is needed.
  const absl::StatusOr<CacheSection>& Section(
      std::optional<absl::StatusOr<CacheSection>>& section, const char* name);

  absl::StatusOr<std::string> InflateOnce(const std::string& name,
                                          const Piece& head);
  absl::StatusOr<std::optional<ShardIndex>> IndexBeside(const std::string& name,
                                                        const Piece& head);
  absl::StatusOr<ShardIndex> CachedIndex(const ShardFile& file,
                                         const Piece& head);

  const Storage& storage_;
  const std::optional<std::string> cache_folder_;
  std::mutex mutex_;
  std::optional<absl::StatusOr<CacheSection>> copies_, indices_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_SHARDS_SHARD_FILE_H_
