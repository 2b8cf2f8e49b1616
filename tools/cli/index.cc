#include <cstdint>
#include <optional>

#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/progress.h"

namespace headrace::cli {
namespace {

absl::Status Run(const NoFlags& /*flags*/, Invocation& call) {
  std::optional<Progress> line;
  int64_t shards = 0, members = 0;
  for (const std::string& pattern : call.operands) {
    ABSL_RETURN_IF_ERROR(
        IndexTarShards(pattern, [&](const IndexedShard& shard) {
          if (!line)
            line.emplace(shard.of * std::ssize(call.operands), "shards");
          members += shard.members;
          line->Show(++shards);
        }));
  }
  call.report = {{"shards", shards}, {"members", members}};
  return absl::OkStatus();
}

}  // namespace

Command IndexCommand() {
  return MakeCommand<NoFlags, Run>({"index", "PATTERN...",
                                    "Writes an index beside each tar shard, so "
                                    "that it opens without being read.",
                                    1, SIZE_MAX});
}

}  // namespace headrace::cli
