#include "headrace/datasets/loader/options.h"

#include "headrace/core/launcher.h"

namespace headrace {

absl::Status LoaderOptions::CheckRankAmong(int64_t processes) const {
  if (processes <= 1 || from_environment || rank || world_size == 1)
    return absl::OkStatus();
  return InvalidArgument(
      "this is one of ", processes,
      " processes, but the loader has no rank, so all would get the same "
      "batches. Set from_environment=True to share the samples out, or rank=0, "
      "world_size=1 if this process is to get them all");
}

absl::Status LoaderOptions::Resolve() {
  const absl::StatusOr<internal::Rank> launched = internal::RankFromLauncher();
  ABSL_RETURN_IF_ERROR(
      CheckRankAmong(launched.value_or(internal::Rank()).world_size));
  rank = rank.value_or(0);
  world_size = world_size.value_or(1);
  if (from_environment) {
    if (rank != 0 || world_size != 1)
      return InvalidArgument(
          "give rank and world_size, or from_environment, not both");
    if (!launched.ok())
      return WithContext(launched.status(), "from_environment");
    from_environment = false;
    rank = launched->rank;
    world_size = launched->world_size;
  }
  if (!threads) threads = internal::LoaderThreads();
  ABSL_RETURN_IF_ERROR(ParamList(*this).CheckRanges());
  if (pad_to_multiple != 1 && collate != Collate::kPad)
    return InvalidArgument("pad_to_multiple needs collate='pad'");
  if (views && !transform.empty())
    return InvalidArgument("give transform or views, not both");
  if (rank >= world_size)
    return InvalidArgument("rank ", *rank, " is outside a world_size of ",
                           *world_size);
  return absl::OkStatus();
}

}  // namespace headrace
