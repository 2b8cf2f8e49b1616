#include "headrace/datasets/loader/options.h"

#include "headrace/core/launcher.h"

namespace headrace {

absl::Status LoaderOptions::Resolve() {
  if (from_environment) {
    if (rank != 0 || world_size != 1)
      return InvalidArgument(
          "give rank and world_size, or from_environment, not both");
    const absl::StatusOr<internal::Rank> found = internal::RankFromLauncher();
    if (!found.ok()) return WithContext(found.status(), "from_environment");
    from_environment = false;
    rank = found->rank;
    world_size = found->world_size;
  }
  if (!threads) {
    internal::RefreshDefaultThreads();
    threads = NumThreads();
  }
  ABSL_RETURN_IF_ERROR(ParamList(*this).CheckRanges());
  if (pad_to_multiple != 1 && collate != Collate::kPad)
    return InvalidArgument("pad_to_multiple needs collate='pad'");
  if (views && !transform.empty())
    return InvalidArgument("give transform or views, not both");
  if (rank >= world_size)
    return InvalidArgument("rank ", rank, " is outside a world_size of ",
                           world_size);
  return absl::OkStatus();
}

}  // namespace headrace
