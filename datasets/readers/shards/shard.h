#ifndef HEADRACE_DATASETS_READERS_SHARDS_SHARD_H_
#define HEADRACE_DATASETS_READERS_SHARDS_SHARD_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/readers/shards/shard_file.h"
#include "headrace/datasets/sources/file_list.h"
#include "headrace/datasets/sources/photo_options.h"
#include "headrace/datasets/storage/byte_cache.h"
#include "headrace/datasets/storage/name_list.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {

// What to take from each sample of a shard. Each is a list of the endings that
// will do, of which the first that the sample has is taken. An empty list means
// the sample's only image.
struct WantedMembers {
  using Endings = std::vector<std::string>;

  std::vector<Endings> files;     // At least one.
  std::vector<Endings> integers;  // Read at once, from decimal text.
};

// The samples of one WebDataset shard. It holds no open file, because there may
// be thousands of shards.
class Shard {
 public:
  Shard(ShardFile file, ShardIndex index, const WantedMembers& wanted);

  // The path holds no secret.
  const std::string& path() const { return path_; }
  const ShardFile& file() const { return file_; }

  // If not, it may have been cut off between two members.
  bool has_end_mark() const { return has_end_mark_; }

  int64_t size() const { return names_.size(); }
  int64_t integer(int64_t index, size_t which) const {
    return integers_[index * integers_each_ + which];
  }

  // The first file's name in the shard, or the sample's key if it lacks that.
  std::string_view member(int64_t index) const { return names_[index]; }

  // What the names of the sample's members share: WebDataset's `__key__`.
  std::string_view key(int64_t index) const;

  // "SHARD: MEMBER".
  std::string SampleName(int64_t index) const;

  // What is wrong with each sample whose fields are not as asked.
  const std::map<int64_t, absl::Status>& faults() const { return faults_; }

  // The bytes that hold the sample's wanted members, with their headers. Fails
  // if the sample has a fault, or the shard has changed since it was opened.
  absl::StatusOr<Tensor> Fetch(const Storage& storage, int64_t index) const;

  // Cuts the wanted files out of those bytes. Fails if they are not as the
  // index says.
  absl::StatusOr<std::vector<Tensor>> Split(const Tensor& bytes,
                                            int64_t index) const;

 private:
  struct Extent {
    int64_t offset = 0;
    int64_t bytes = 0;
    uint32_t header_digest = 0;
  };

  // The sample's files, and then the members of its integers.
  absl::Span<const Extent> ExtentsOf(int64_t index) const {
    const size_t each = files_each_ + integers_each_;
    return absl::MakeConstSpan(extents_).subspan(index * each, each);
  }

  // What to read for them, in order. Members that are close are read as one.
  std::vector<Storage::Range> RangesOf(int64_t index) const;

  absl::StatusOr<Tensor> Read(const Storage& storage, int64_t index,
                              Storage::Range range) const;

  ShardFile file_;
  std::string path_;
  bool has_end_mark_ = false;
  size_t files_each_ = 0, integers_each_ = 0;
  std::vector<Extent> extents_;
  std::vector<int64_t> integers_;
  NameList names_;
  std::map<int64_t, absl::Status> faults_;
};

// Shards, one after another.
class ShardSet final : public FileList::Bundle {
 public:
  struct Place {
    const Shard& shard;
    int64_t index;
  };

  explicit ShardSet(std::shared_ptr<const Storage> storage)
      : storage_(std::move(storage)) {}

  void Add(Shard shard) {
    is_remote_ |= IsUrl(shard.file().tar_name);
    firsts_.push_back(std::exchange(size_, size_ + shard.size()));
    shards_.push_back(std::move(shard));
  }

  const std::vector<Shard>& shards() const { return shards_; }
  int64_t size() const { return size_; }

  bool is_remote() const { return is_remote_; }

  // Call it after the last Add().
  absl::Status OpenCache(const WantedMembers& wanted,
                         const PhotoOptions& options);

  // The sample's wanted files.
  absl::StatusOr<std::vector<Tensor>> Fetch(int64_t index) const override;

  Place Find(int64_t index) const {
    const auto first = std::ranges::upper_bound(firsts_, index) - 1;
    return {shards_[first - firsts_.begin()], index - *first};
  }

  // The sample's key, after its shard's path if keys alone do not tell samples
  // apart.
  std::string Origin(int64_t index) const;

 private:
  enum class Answer { kUnknown, kNo, kYes };

  bool KeysRepeat() const;

  const std::shared_ptr<const Storage> storage_;
  ByteCache cache_;
  ImageOptions image_options_;
  std::vector<bool> is_encoded_;  // Which wanted files can be checked.
  bool is_remote_ = false;
  std::vector<Shard> shards_;
  std::vector<int64_t> firsts_;
  int64_t size_ = 0;
  mutable std::atomic<Answer> keys_repeat_ = Answer::kUnknown;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_SHARDS_SHARD_H_
