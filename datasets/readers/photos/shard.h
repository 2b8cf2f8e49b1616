#ifndef HEADRACE_DATASETS_READERS_PHOTOS_SHARD_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_SHARD_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <algorithm>
#include <atomic>
#include <utility>
#include "absl/functional/function_ref.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/readers/photos/cache_section.h"
#include "headrace/datasets/readers/photos/name_list.h"
#include "headrace/datasets/storage/file.h"

namespace headrace::internal {

// What to take from each sample of a shard. Each is a list of the endings that
// will do, of which the first that the sample has is taken. An empty list means
// the sample's only image.
struct WantedMembers {
  using Endings = std::vector<std::string>;

  std::vector<Endings> files;     // At least one.
  std::vector<Endings> integers;  // Read at once, from decimal text.
};

// The index of one WebDataset shard. It holds no open file, because there may
// be thousands of shards.
class Shard {
 public:
  // Gives the place for inflated copies. Only a gzipped shard calls it.
  using Copies = absl::FunctionRef<const absl::StatusOr<CacheSection>&()>;

  static absl::StatusOr<Shard> Open(const std::string& path,
                                    const WantedMembers& wanted, Copies copies);

  const std::string& path() const { return path_; }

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

  // The bytes of one of the wanted files. Fails if the sample has a fault, or
  // the shard has changed since it was indexed.
  absl::StatusOr<Tensor> Fetch(int64_t index, size_t which) const;

 private:
  struct Extent {
    int64_t offset = 0;
    int64_t bytes = 0;
  };

  absl::Status Index(const InputFile& tar, const WantedMembers& wanted);

  std::string path_;
  std::string tar_path_;  // path_, or the inflated copy of a gzipped shard.
  uint64_t stamp_ = 0;
  bool has_end_mark_ = false;
  size_t files_each_ = 0, integers_each_ = 0;
  std::vector<Extent> files_;
  std::vector<int64_t> integers_;
  NameList names_;
  std::map<int64_t, absl::Status> faults_;
};

// Shards, one after another.
class ShardSet {
 public:
  struct Place {
    const Shard& shard;
    int64_t index;
  };

  void Add(Shard shard) {
    firsts_.push_back(std::exchange(size_, size_ + shard.size()));
    shards_.push_back(std::move(shard));
  }

  const std::vector<Shard>& shards() const { return shards_; }
  int64_t size() const { return size_; }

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

  std::vector<Shard> shards_;
  std::vector<int64_t> firsts_;
  int64_t size_ = 0;
  mutable std::atomic<Answer> keys_repeat_ = Answer::kUnknown;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_SHARD_H_
