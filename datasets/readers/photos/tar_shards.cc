#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "absl/strings/strip.h"
#include "headrace/core/digest.h"
#include "headrace/core/threads.h"
#include "headrace/core/warning.h"
#include "headrace/datasets/readers/photos/cache_section.h"
#include "headrace/datasets/readers/photos/photo_dataset.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/readers/photos/shard.h"
#include "headrace/datasets/readers/photos/shard_pattern.h"
#include "headrace/datasets/storage/path.h"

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

  // The key, after the shard's path if keys alone do not tell samples apart.
  std::string SampleOrigin(int64_t index) const override {
    const auto& [shard, first] = ShardOf(index);
    return KeysRepeat()
               ? absl::StrCat(shard.path(), "/", shard.key(index - first))
               : std::string(shard.key(index - first));
  }

 private:
  enum class Answer { kUnknown, kNo, kYes };

  // Threads that ask first each work it out, so that no fork can find a lock
  // held.
  bool KeysRepeat() const {
    if (keys_repeat_ == Answer::kUnknown) {
      std::vector<size_t> hashes;
      for (const auto& [shard, first] : shards_) {
        for (int64_t i = 0; i < shard.size(); ++i)
          hashes.push_back(std::hash<std::string_view>()(shard.key(i)));
      }
      std::ranges::sort(hashes);
      keys_repeat_ = std::ranges::adjacent_find(hashes) == hashes.end()
                         ? Answer::kNo
                         : Answer::kYes;
    }
    return keys_repeat_ == Answer::kYes;
  }

  const PlacedShard& ShardOf(int64_t index) const {
    return *--std::ranges::upper_bound(shards_, index, {}, &PlacedShard::first);
  }

  const std::vector<PlacedShard> shards_;
  mutable std::atomic<Answer> keys_repeat_ = Answer::kUnknown;
};

// Opens the shards in parallel. Returns the error of the first bad shard,
// without waiting to open those after it.
absl::StatusOr<std::vector<PlacedShard>> OpenShards(
    const std::vector<std::string>& paths, const TarShardsOptions& options) {
  std::vector<absl::StatusOr<Shard>> opened(paths.size());
  std::mutex mutex;
  std::optional<absl::StatusOr<internal::CacheSection>> section;
  const auto copies = [&]() -> const auto& {
    const std::lock_guard lock(mutex);
    if (!section)
      section =
          internal::CacheSection::Open(options.photos.cache_folder, "shards");
    return *section;
  };
  std::atomic<int64_t> failed = INT64_MAX;
  ParallelFor(std::ssize(paths), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end && i < failed; ++i) {
      opened[i] = Shard::Open(paths[i], options, copies);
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

void ReportMissingEndMarks(const std::vector<PlacedShard>& shards,
                           DatasetInfo& info) {
  const auto lacks = [](const PlacedShard& placed) {
    return !placed.shard.has_end_mark();
  };
  const int64_t count = std::ranges::count_if(shards, lacks);
  if (count == 0) return;
  info.details.emplace_back("shards without an end mark", absl::StrCat(count));
  Warn(
      absl::StrCat(Printable(std::ranges::find_if(shards, lacks)->shard.path()),
                   count > 1 ? absl::StrCat(" and ", count - 1, " more") : "",
                   ": the tar archive has no end mark, so its last samples may "
                   "be lost. Copy it again, or close the writer that made it"));
}

absl::StatusOr<TarShards::Location> LocationOf(
    const std::string& pattern, const TarShardsOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> parts,
                        internal::SplitShardPattern(pattern));
  TarShards::Location location;
  for (const std::string& part : parts) {
    location.canonical.Add(absl::StripSuffix(CanonicalPath(part), "/"));
    location.as_spelt.Add(AbsolutePath(part));
  }
  for (Digest* digest : {&location.canonical, &location.as_spelt})
    digest->Add(options.image_field.value_or(""))
        .Add(options.label_field.value_or(""));
  return location;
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
  ReportMissingEndMarks(shards, info);

  ABSL_ASSIGN_OR_RETURN(const TarShards::Location location,
                        LocationOf(pattern, options));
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
