#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "headrace/core/digest.h"
#include "headrace/core/threads.h"
#include "headrace/core/waiting_threads.h"
#include "headrace/datasets/readers/shards/shard.h"
#include "headrace/datasets/readers/shards/shard_fields.h"
#include "headrace/datasets/readers/shards/shard_pattern.h"
#include "headrace/datasets/readers/shards/tar_shards.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

using internal::Shard;
using internal::ShardSet;
using internal::WantedMembers;

// Opens the shards in parallel. Returns the error of the first bad shard,
// without waiting to open those after it.
absl::StatusOr<std::shared_ptr<const ShardSet>> OpenShards(
    const std::string& pattern, const WantedMembers& wanted,
    const PhotoOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> parts,
                        internal::SplitShardPattern(pattern));
  ABSL_ASSIGN_OR_RETURN(const auto storage,
                        internal::Storage::For(parts, options.remote));
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                        internal::ExpandShardPattern(pattern, *storage));
  std::vector<absl::StatusOr<Shard>> opened(names.size());
  internal::ShardOpener opener(*storage, options.cache_folder);
  std::atomic<int64_t> failed = INT64_MAX;
  const auto open = [&](int64_t i) {
    if (i > failed) return;
    auto found = opener.Open(names[i]);
    if (found.ok()) {
      opened[i].emplace(std::move(found->first), std::move(found->second),
                        wanted);
    } else {
      opened[i] = found.status();
      failed = i;
    }
  };
  if (std::ranges::any_of(parts, IsUrl)) {
    internal::ForEachWaiting(std::ssize(names), internal::kRequestsInFlight,
                             open);
  } else {
    ParallelFor(std::ssize(names), 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) open(i);
    });
  }
  auto shards = std::make_shared<ShardSet>(storage);
  for (absl::StatusOr<Shard>& shard : opened) {
    ABSL_RETURN_IF_ERROR(shard.status());
    shards->Add(*std::move(shard));
  }
  ABSL_RETURN_IF_ERROR(shards->OpenCache(wanted, options));
  return shards;
}

absl::Status CheckEndMarks(const std::vector<Shard>& shards, bool allow_missing,
                           DatasetInfo& info) {
  const auto lacks = [](const Shard& shard) { return !shard.has_end_mark(); };
  const int64_t count = std::ranges::count_if(shards, lacks);
  if (count == 0) return absl::OkStatus();
  info.details.emplace_back("shards without an end mark", absl::StrCat(count));
  if (allow_missing) return absl::OkStatus();
  return DataLoss(Printable(std::ranges::find_if(shards, lacks)->path()),
                  count > 1 ? absl::StrCat(" and ", count - 1, " more") : "",
                  ": cut off: the tar archive has no end mark, so its last "
                  "samples may be lost. Copy it again, or if its writer left "
                  "it so, give allow_missing_end=True");
}

absl::StatusOr<uint64_t> PlaceOf(const std::string& pattern,
                                 const TarShardsOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> parts,
                        internal::SplitShardPattern(pattern));
  Digest place;
  for (const std::string& part : parts)
    place.Add(absl::StripSuffix(CanonicalPath(part), "/"));
  return place.Add(options.label_field.value_or("")).value();
}

// Saved states know a sample whose image has a rare extension by its key.
std::string_view NameInDigest(const Shard& shard, int64_t index,
                              const WantedMembers& wanted) {
  return wanted.files[0].empty() &&
                 !internal::HasCommonImageExtension(shard.member(index))
             ? shard.key(index)
             : shard.member(index);
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenTarShards(const std::string& pattern,
                                         const TarShardsOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (options.fields &&
      (options.image_field || options.label_field.value_or("cls") != "cls"))
    return InvalidArgument("fields replaces image_field and label_field");
  ABSL_ASSIGN_OR_RETURN(const auto fields,
                        options.fields
                            ? internal::ShardFields::Parse(*options.fields)
                            : internal::ShardFields::OfPair(options));
  const WantedMembers& wanted = fields.wanted();
  ABSL_ASSIGN_OR_RETURN(std::shared_ptr<const ShardSet> shards,
                        OpenShards(pattern, wanted, options.photos));

  DatasetInfo info = {
      .kind = "tar",
      .details = {{"shards", absl::StrCat(shards->shards().size())}}};
  ABSL_RETURN_IF_ERROR(
      CheckEndMarks(shards->shards(), options.allow_missing_end, info));
  Digest digest;
  int64_t faults = 0;
  absl::Status first_fault;
  for (const Shard& shard : shards->shards()) {
    for (int64_t i = 0; i < shard.size(); ++i)
      digest.Add(NameInDigest(shard, i, wanted))
          .Add(wanted.integers.empty() ? 0 : shard.integer(i, 0));
    info.size += shard.size();
    faults += std::ssize(shard.faults());
    if (!shard.faults().empty())
      first_fault.Update(shard.faults().begin()->second);
  }
  if (info.size == 0)
    return DataLoss(Printable(Redacted(pattern)),
                    ": the shards hold no samples");
  if (faults == info.size) return first_fault;
  if (faults > 0)
    info.details.emplace_back("samples with a bad or missing field",
                              absl::StrCat(faults));

  ABSL_ASSIGN_OR_RETURN(const uint64_t place, PlaceOf(pattern, options));
  return fields.MakeDataset(std::move(shards), options, std::move(info),
                            digest.value(), place);
}

Reader TarShardsReader() {
  return MakeReader<TarShardsOptions, OpenTarShards>(
      "tar", "WebDataset shards, by path or URL, with braces or a glob.");
}

}  // namespace headrace
