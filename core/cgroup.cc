#include "headrace/core/cgroup.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace headrace::internal {
namespace {

// INT_MAX for none, which version 1 writes as -1 and version 2 as "max".
int QuotaIn(const std::string& folder) {
  int64_t quota = 0, period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return INT_MAX;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT_MAX));
}

}  // namespace

std::optional<int> CpuQuota(const std::string& root) {
  int least = INT_MAX;
  std::ifstream groups(root + "/proc/self/cgroup");
  // A line is "ID:CONTROLLERS:PATH". Version 2 names no controllers.
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> parts =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3 ||
        !(parts[1].empty() || absl::StrContains("," + parts[1] + ",", ",cpu,")))
      continue;
    const std::string mount =
        root + (parts[1].empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // In a container the path may be the host's, while the mount shows only the
    // container's own group. Going up to the mount finds that too.
    for (std::string path = "/" + parts[2]; !path.empty();
         path.resize(path.rfind('/')))
      least = std::min(least, QuotaIn(mount + path));
  }
  return least == INT_MAX ? std::nullopt : std::optional(least);
}

}  // namespace headrace::internal
