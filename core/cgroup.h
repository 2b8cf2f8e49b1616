#ifndef HEADRACE_CORE_CGROUP_H_
#define HEADRACE_CORE_CGROUP_H_

#include <optional>
#include <string>

namespace headrace::internal {

// The CPUs' worth of time that this process's control group allows, rounded up:
// the least quota of the group and those above it, in version 1 or 2. Nothing
// if there is no quota. `root` stands before /proc and /sys, for tests.
std::optional<int> CpuQuota(const std::string& root = "");

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_CGROUP_H_
