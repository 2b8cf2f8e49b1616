#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/readers/photos/cache_entry.h"
#include "headrace/datasets/readers/photos/photo_dataset.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/readers/photos/shard.h"
#include "headrace/datasets/readers/photos/shard_pattern.h"

namespace headrace {
namespace {

using internal::Shard;

struct PlacedShard {
  Shard shard;
  int64_t first = 0;  // The index of its first sample.
};

class TarShards final : public internal::PhotoDataset {
 public:
  TarShards(DatasetInfo info, std::vector<PlacedShard> shards,
            const PhotoOptions& options, uint64_t fingerprint)
      : PhotoDataset(std::move(info), options, fingerprint),
        shards_(std::move(shards)) {}

  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    const auto& [shard, first] = ShardOf(index);
    return shard.Fetch(index - first);
  }

  void ReadLabel(int64_t index, std::byte* out) const override {
    const auto& [shard, first] = ShardOf(index);
    const int64_t label = shard.label(index - first);
    std::memcpy(out, &label, sizeof label);
  }

  std::string SampleName(int64_t index) const override {
    const auto& [shard, first] = ShardOf(index);
    return shard.SampleName(index - first);
  }

 private:
  const PlacedShard& ShardOf(int64_t index) const {
    return *--std::ranges::upper_bound(shards_, index, {}, &PlacedShard::first);
  }

  const std::vector<PlacedShard> shards_;
};

// Opens the shards in parallel. Returns the error of the first bad shard,
// without waiting to open those after it.
absl::StatusOr<std::vector<PlacedShard>> OpenShards(
    const std::vector<std::string>& paths, const TarShardsOptions& options) {
  std::vector<absl::StatusOr<Shard>> opened(paths.size());
  std::atomic<int64_t> failed = INT64_MAX;
  ParallelFor(std::ssize(paths), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end && i < failed; ++i) {
      opened[i] = Shard::Open(paths[i], options);
      if (!opened[i].ok()) failed = i;
    }
  });
  std::vector<PlacedShard> shards;
  int64_t first = 0;
  for (absl::StatusOr<Shard>& shard : opened) {
    ABSL_RETURN_IF_ERROR(shard.status());
    shards.push_back({*std::move(shard), first});
    first += shards.back().shard.size();
  }
  return shards;
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenTarShards(const std::string& pattern,
                                         const TarShardsOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                        internal::ExpandShardPattern(pattern));
  ABSL_ASSIGN_OR_RETURN(std::vector<PlacedShard> shards,
                        OpenShards(paths, options));

  DatasetInfo info = {.kind = "tar",
                      .details = {{"shards", absl::StrCat(shards.size())}}};
  Digest digest;
  int64_t faults = 0;
  absl::Status first_fault;
  for (const auto& [shard, first] : shards) {
    for (int64_t i = 0; i < shard.size(); ++i)
      digest.Add(shard.member(i)).Add(shard.label(i));
    info.size += shard.size();
    faults += std::ssize(shard.faults());
    if (!shard.faults().empty())
      first_fault.Update(shard.faults().begin()->second);
  }
  if (info.size == 0)
    return DataLoss(Printable(pattern), ": the shards hold no samples");
  if (faults == info.size) return first_fault;
  if (faults > 0)
    info.details.emplace_back("samples with a bad or missing field",
                              absl::StrCat(faults));

  const Digest location = Digest()
                              .Add(internal::AbsolutePath(pattern))
                              .Add(options.image_field.value_or(""))
                              .Add(options.label_field.value_or(""));
  return TarShards::Finish(
      std::make_shared<TarShards>(std::move(info), std::move(shards),
                                  options.photos, digest.value()),
      location);
}

Reader TarShardsReader() {
  return MakeReader<TarShardsOptions, OpenTarShards>(
      "tar", "WebDataset shards of images, by path, glob or brace pattern.");
}

}  // namespace headrace
