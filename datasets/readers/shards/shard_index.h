// What a scan of a shard finds, so that the next opening need not scan.
//
// Version 1 of the format is the line "headrace shard index 1", then numbers of
// 7 bits to a byte, lowest first, and last a CRC-32 of all before it. The
// numbers are the shard's size, the digest of its head, whether it has an end
// mark, and the count of members. For each member follow its offset, its size,
// whether it is sparse, its header's digest, and its name and content, each
// after its length. A serialisation library would add a dependency, and
// make the index several times larger.

#ifndef HEADRACE_DATASETS_READERS_SHARDS_SHARD_INDEX_H_
#define HEADRACE_DATASETS_READERS_SHARDS_SHARD_INDEX_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/datasets/codecs/archive/tar.h"
#include "headrace/datasets/storage/storage.h"

namespace headrace::internal {

// After the name of its shard.
inline constexpr std::string_view kIndexEnding = ".index";

// It depends on the shard's bytes alone, so it holds wherever they are copied.
struct ShardIndex {
  // What is read of a shard to tell whether an index is its own. The rest is
  // checked as samples are read.
  static constexpr Storage::Range kHead = {0, 16 << 10};

  // `head` is that range of `tar`.
  static absl::StatusOr<ShardIndex> Scan(const InputFile& tar,
                                         const Piece& head);

  static absl::StatusOr<ShardIndex> Parse(std::string_view bytes);
  std::string Serialize() const;

  bool IsOf(const Piece& head) const;

  int64_t size = 0;
  uint32_t head_digest = 0;
  bool has_end_mark = false;
  // A member's content is kept only if it is short, or an integer.
  std::vector<TarMember> members;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_SHARDS_SHARD_INDEX_H_
