#include "headrace/core/launcher.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace headrace::internal {
namespace {

std::string_view TextOf(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : "";
}

bool IsSet(const char* variable) { return std::getenv(variable) != nullptr; }

absl::StatusOr<int64_t> NumberOf(const char* variable) {
  if (int64_t value; absl::SimpleAtoi(TextOf(variable), &value)) return value;
  return InvalidArgument(variable, " is ",
                         IsSet(variable)
                             ? Quoted(TextOf(variable)) + ", not an integer"
                             : "not set");
}

absl::StatusOr<Rank> RankIn(const char* rank, const char* world_size) {
  Rank found;
  ABSL_ASSIGN_OR_RETURN(found.rank, NumberOf(rank));
  ABSL_ASSIGN_OR_RETURN(found.world_size, NumberOf(world_size));
  return found;
}

// Lightning numbers its processes on each host, and does not say how many a
// host has.
absl::StatusOr<Rank> LightningRank() {
  ABSL_ASSIGN_OR_RETURN(Rank found, RankIn("LOCAL_RANK", "WORLD_SIZE"));
  ABSL_ASSIGN_OR_RETURN(const int64_t host,
                        IsSet("NODE_RANK") ? NumberOf("NODE_RANK") : 0);
  if (host == 0) return found;
  int64_t before = 0;
  const int64_t each = NumberOf("LOCAL_WORLD_SIZE").value_or(0);
  if (each < 1 || __builtin_mul_overflow(host, each, &before) ||
      __builtin_add_overflow(before, found.rank, &found.rank)) {
    return InvalidArgument(
        "NODE_RANK is ", host,
        ", but RANK is not set; set LOCAL_WORLD_SIZE to the processes on each "
        "host, or make the loader in Lightning's train_dataloader()");
  }
  return found;
}

// Lightning's default address means that there is one host.
int64_t LightningRanksOnHost() {
  const std::string_view master = TextOf("MASTER_ADDR");
  const bool one_host =
      master.empty() || master == "127.0.0.1" || master == "localhost";
  return NumberOf("LOCAL_WORLD_SIZE")
      .value_or(one_host ? NumberOf("WORLD_SIZE").value_or(1) : 1);
}

// From a list such as "2(x3),1": three hosts with two tasks, then one with one.
int64_t SlurmRanksOnHost() {
  int64_t host = NumberOf("SLURM_NODEID").value_or(0);
  for (const std::string_view run :
       absl::StrSplit(TextOf("SLURM_STEP_TASKS_PER_NODE"), ',')) {
    const std::vector<std::string_view> numbers =
        absl::StrSplit(run, absl::ByAnyChar("(x)"), absl::SkipEmpty());
    uint32_t tasks = 0, hosts = 1;
    if (numbers.empty() || !absl::SimpleAtoi(numbers[0], &tasks) ||
        (numbers.size() > 1 && !absl::SimpleAtoi(numbers[1], &hosts)))
      break;
    if (host < hosts) return tasks;
    host -= hosts;
  }
  return 1;
}

struct Launch {
  absl::StatusOr<Rank> rank;
  int64_t ranks_on_host = 1;
  // Whether the launcher may have given each rank CPUs of its own.
  bool binds = false;
};

int64_t CountOf(const char* variable) { return NumberOf(variable).value_or(1); }

// By MPI or Slurm.
std::optional<Launch> FindClusterLaunch() {
  if (IsSet("OMPI_COMM_WORLD_RANK")) {
    return Launch{RankIn("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
                  CountOf("OMPI_COMM_WORLD_LOCAL_SIZE"), true};
  }
  // srun can set MPICH's rank too.
  const bool in_step = IsSet("SLURM_STEP_NUM_TASKS");
  if (IsSet("PMI_RANK") && (IsSet("PMI_SIZE") || !in_step)) {
    return Launch{RankIn("PMI_RANK", "PMI_SIZE"),
                  NumberOf("MPI_LOCALNRANKS").value_or(SlurmRanksOnHost()),
                  true};
  }
  // A batch script has SLURM_NTASKS too, but is one process, whose ID is 0.
  if (!in_step && NumberOf("SLURM_PROCID").value_or(0) == 0)
    return std::nullopt;
  return Launch{
      RankIn("SLURM_PROCID", in_step ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS"),
      SlurmRanksOnHost(), true};
}

// torchrun and Lightning often run under MPI or Slurm, so they come first. But
// a script may also set their variables for tasks that the cluster has started.
Launch FindLaunch() {
  const std::optional<Launch> cluster = FindClusterLaunch();
  const int64_t tasks =
      cluster && cluster->rank.ok() ? cluster->rank->world_size : 1;
  const bool tasks_are_ranks = tasks > 1 && tasks == CountOf("WORLD_SIZE");
  Launch launch =
      tasks_are_ranks ? *cluster : Launch{Rank(), CountOf("LOCAL_WORLD_SIZE")};
  if (!IsSet("RANK") && !tasks_are_ranks && IsSet("LOCAL_RANK") &&
      IsSet("WORLD_SIZE"))
    return {LightningRank(), LightningRanksOnHost()};
  if (!IsSet("RANK") && cluster) return *cluster;
  if (IsSet("RANK") || IsSet("WORLD_SIZE"))
    launch.rank = RankIn("RANK", "WORLD_SIZE");
  return launch;
}

}  // namespace

absl::StatusOr<Rank> RankFromLauncher() { return FindLaunch().rank; }

int ShareOfCpus(int usable, int online, int quota) {
  const Launch launch = FindLaunch();
  // A bound rank's own CPUs are its share already, and are not divided again.
  const int64_t shared =
      launch.binds ? NumberOf("SLURM_CPUS_ON_NODE").value_or(online) : usable;
  return static_cast<int>(
      std::clamp<int64_t>(std::min<int64_t>(shared, quota) /
                              std::max<int64_t>(launch.ranks_on_host, 1),
                          1, usable));
}

}  // namespace headrace::internal
