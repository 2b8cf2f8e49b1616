#ifndef HEADRACE_DATASETS_READERS_PHOTOS_SHARD_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_SHARD_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/readers/photos/cache_section.h"
#include "headrace/datasets/readers/photos/name_list.h"
#include "headrace/datasets/readers/photos/options.h"
#include "headrace/datasets/storage/file.h"

namespace headrace::internal {

// The index of one WebDataset shard. It holds no open file, because there may
// be thousands of shards.
class Shard {
 public:
  // Gives the place for inflated copies. Only a gzipped shard calls it.
  using Copies = absl::FunctionRef<const absl::StatusOr<CacheSection>&()>;

  static absl::StatusOr<Shard> Open(const std::string& path,
                                    const TarShardsOptions& options,
                                    Copies copies);

  const std::string& path() const { return path_; }

  // If not, it may have been cut off between two members.
  bool has_end_mark() const { return has_end_mark_; }

  int64_t size() const { return names_.size(); }
  int64_t label(int64_t index) const { return samples_[index].label; }

  // The image's name in the shard, or the sample's key if it has no image.
  std::string_view member(int64_t index) const { return names_[index]; }

  // What the names of the sample's members share: WebDataset's `__key__`.
  std::string_view key(int64_t index) const;

  // "SHARD: MEMBER".
  std::string SampleName(int64_t index) const;

  // What is wrong with each sample whose fields are not as asked.
  const std::map<int64_t, absl::Status>& faults() const { return faults_; }

  // The image file's bytes. Fails if the shard has changed since it was
  // indexed.
  absl::StatusOr<Tensor> Fetch(int64_t index) const;

 private:
  struct Sample {
    int64_t offset = 0;
    int64_t bytes = 0;
    int64_t label = 0;
  };

  absl::Status Index(const InputFile& tar, const TarShardsOptions& options);

  std::string path_;
  std::string tar_path_;  // path_, or the inflated copy of a gzipped shard.
  uint64_t stamp_ = 0;
  bool has_end_mark_ = false;
  std::vector<Sample> samples_;
  NameList names_;
  std::map<int64_t, absl::Status> faults_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_SHARD_H_
