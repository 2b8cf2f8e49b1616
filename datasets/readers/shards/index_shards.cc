#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "headrace/core/try_parallel_for.h"
#include "headrace/datasets/readers/shards/shard_index.h"
#include "headrace/datasets/readers/shards/shard_pattern.h"
#include "headrace/datasets/readers/shards/tar_shards.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {
namespace {

absl::StatusOr<IndexedShard> IndexOne(const internal::Storage& storage,
                                      const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const internal::Piece head,
                        storage.Read(path, internal::ShardIndex::kHead));
  if (Sniff(AsText(head.bytes)).content == Content::kGzip)
    return InvalidArgument(
        Printable(path),
        ": a compressed shard cannot be read at random, so no index serves it");
  ABSL_ASSIGN_OR_RETURN(const InputFile tar, InputFile::Open(path));
  ABSL_ASSIGN_OR_RETURN(const auto index,
                        internal::ShardIndex::Scan(tar, head));
  const IndexedShard indexed = {WithEnding(path, internal::kIndexEnding),
                                std::ssize(index.members)};
  // To tidy for each would list a folder of thousands as many times.
  ABSL_ASSIGN_OR_RETURN(
      OutputFile out,
      OutputFile::Create(indexed.index_path, /*already_tidied=*/true));
  ABSL_RETURN_IF_ERROR(out.Write(index.Serialize()));
  ABSL_RETURN_IF_ERROR(out.Commit());
  return indexed;
}

}  // namespace

absl::Status IndexTarShards(
    const std::string& pattern,
    const std::function<void(const IndexedShard&)>& done) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> parts,
                        internal::SplitShardPattern(pattern));
  if (std::ranges::any_of(parts, IsUrl))
    return InvalidArgument(
        "an index is written beside a local shard. Upload it with the shard");
  ABSL_ASSIGN_OR_RETURN(const auto storage, internal::Storage::For(parts, {}));
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                        internal::ExpandShardPattern(pattern, *storage));
  std::mutex mutex;
  return TryParallelFor(std::ssize(paths), 1,
                        [&](int64_t begin, int64_t end) -> absl::Status {
                          for (int64_t i = begin; i < end; ++i) {
                            ABSL_ASSIGN_OR_RETURN(IndexedShard indexed,
                                                  IndexOne(*storage, paths[i]));
                            indexed.of = std::ssize(paths);
                            const std::lock_guard lock(mutex);
                            if (done) done(indexed);
                          }
                          return absl::OkStatus();
                        });
}

}  // namespace headrace
