#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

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
#include "headrace/datasets/readers/photos/shard_fields.h"
#include "headrace/datasets/readers/photos/shard_pattern.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

using internal::Shard;

using internal::ShardSet;
using internal::WantedMembers;

class TarShards final : public internal::PhotoDataset {
 public:
  TarShards(DatasetInfo info, std::shared_ptr<const ShardSet> shards,
            const TarShardsOptions& options, uint64_t fingerprint)
      : PhotoDataset(std::move(info), options.photos, fingerprint),
        shards_(std::move(shards)),
        has_labels_(options.label_field.has_value()) {}

  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    const auto [shard, within] = shards_->Find(index);
    return shard.Fetch(within, 0);
  }

  void ReadLabel(int64_t index, std::byte* out) const override {
    const auto [shard, within] = shards_->Find(index);
    const int64_t label = has_labels_ ? shard.integer(within, 0) : 0;
    std::memcpy(out, &label, sizeof label);
  }

  std::string SampleName(int64_t index) const override {
    const auto [shard, within] = shards_->Find(index);
    return shard.SampleName(within);
  }

  std::string SampleOrigin(int64_t index) const override {
    return shards_->Origin(index);
  }

 private:
  const std::shared_ptr<const ShardSet> shards_;
  const bool has_labels_;
};

WantedMembers ImageAndLabel(const TarShardsOptions& options) {
  WantedMembers wanted;
  wanted.files.emplace_back();
  if (options.image_field) wanted.files[0].push_back(*options.image_field);
  if (options.label_field) wanted.integers.push_back({*options.label_field});
  return wanted;
}

// Opens the shards in parallel. Returns the error of the first bad shard,
// without waiting to open those after it.
absl::StatusOr<std::shared_ptr<const ShardSet>> OpenShards(
    const std::vector<std::string>& paths, const WantedMembers& wanted,
    const TarShardsOptions& options) {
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
      opened[i] = Shard::Open(paths[i], wanted, copies);
      if (!opened[i].ok()) failed = i;
    }
  });
  auto shards = std::make_shared<ShardSet>();
  for (absl::StatusOr<Shard>& shard : opened) {
    ABSL_RETURN_IF_ERROR(shard.status());
    shards->Add(*std::move(shard));
  }
  return shards;
}

void ReportMissingEndMarks(const std::vector<Shard>& shards,
                           DatasetInfo& info) {
  const auto lacks = [](const Shard& shard) { return !shard.has_end_mark(); };
  const int64_t count = std::ranges::count_if(shards, lacks);
  if (count == 0) return;
  info.details.emplace_back("shards without an end mark", absl::StrCat(count));
  Warn(
      absl::StrCat(Printable(std::ranges::find_if(shards, lacks)->path()),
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
  std::optional<internal::ShardFields> fields;
  if (options.fields) {
    if (options.image_field || options.label_field.value_or("cls") != "cls")
      return InvalidArgument("fields replaces image_field and label_field");
    ABSL_ASSIGN_OR_RETURN(fields,
                          internal::ShardFields::Parse(*options.fields));
  }
  const WantedMembers wanted =
      fields ? fields->wanted() : ImageAndLabel(options);
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                        internal::ExpandShardPattern(pattern));
  ABSL_ASSIGN_OR_RETURN(std::shared_ptr<const ShardSet> shards,
                        OpenShards(paths, wanted, options));

  DatasetInfo info = {.kind = "tar",
                      .details = {{"shards", absl::StrCat(paths.size())}}};
  Digest digest;
  int64_t faults = 0;
  absl::Status first_fault;
  for (const Shard& shard : shards->shards()) {
    for (int64_t i = 0; i < shard.size(); ++i)
      digest.Add(shard.member(i))
          .Add(wanted.integers.empty() ? 0 : shard.integer(i, 0));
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
  ReportMissingEndMarks(shards->shards(), info);

  ABSL_ASSIGN_OR_RETURN(const TarShards::Location location,
                        LocationOf(pattern, options));
  if (fields) {
    return fields->MakeDataset(std::move(shards), options, std::move(info),
                               digest.value(), location.canonical.value());
  }
  return TarShards::Finish(
      std::make_shared<TarShards>(std::move(info), std::move(shards), options,
                                  digest.value()),
      location);
}

Reader TarShardsReader() {
  return MakeReader<TarShardsOptions, OpenTarShards>(
      "tar", "WebDataset shards, by path, glob or brace pattern.");
}

}  // namespace headrace
