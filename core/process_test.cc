// What the core learns from its process, and tells it.

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "headrace/core/cgroup.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/launcher.h"
#include "headrace/core/threads.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/warnings.h"

namespace headrace::internal {
namespace {

// Sets "A=1 B=2" while it exists.
class Variables {
 public:
  explicit Variables(std::string_view settings) {
    for (const std::string_view setting :
         absl::StrSplit(settings, ' ', absl::SkipEmpty())) {
      const std::vector<std::string> parts = absl::StrSplit(setting, '=');
      setenv(names_.emplace_back(parts[0]).c_str(), parts[1].c_str(), 1);
    }
  }
  ~Variables() {
    for (const std::string& name : names_) unsetenv(name.c_str());
  }

 private:
  std::vector<std::string> names_;
};

TEST(Launcher, GivesTheRankAndAShareOfTheCpus) {
  const std::string batch =
      "SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_NODEID=0 SLURM_TASKS_PER_NODE=8 ";
  const std::string step =
      "SLURM_PROCID=7 SLURM_NTASKS=16 SLURM_STEP_NUM_TASKS=10 "
      "SLURM_STEP_TASKS_PER_NODE=2(x3),4 "
      "SLURM_NODEID=3 SLURM_CPUS_ON_NODE=32 ";
  const std::string lightning = "LOCAL_RANK=3 WORLD_SIZE=8 ";
  const struct {
    std::string variables;
    int64_t rank, world_size;
    int usable, share;  // Of a host with 64.
  } cases[] = {
      {"", 0, 1, 64, 64},
      {"RANK=9 WORLD_SIZE=16 LOCAL_RANK=1 LOCAL_WORLD_SIZE=8", 9, 16, 32, 4},
      {"LOCAL_WORLD_SIZE=8", 0, 1, 4, 1},
      {batch, 0, 1, 8, 8},
      {step, 7, 10, 32, 8},
      {step, 7, 10, 8, 8},  // Bound to its own CPUs.
      {step + "PMI_RANK=7 PMI_SIZE=10", 7, 10, 32, 8},
      {step + "RANK=1 WORLD_SIZE=2 LOCAL_WORLD_SIZE=2", 1, 2, 8, 4},
      {step + "LOCAL_RANK=1 NODE_RANK=3 WORLD_SIZE=10", 7, 10, 32, 8},
      {step + "RANK=7 WORLD_SIZE=10 LOCAL_WORLD_SIZE=4", 7, 10, 8, 8},
      {batch + "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4 "
               "OMPI_COMM_WORLD_LOCAL_SIZE=4",
       2, 4, 64, 16},
      {"OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4 "
       "OMPI_COMM_WORLD_LOCAL_SIZE=4",
       2, 4, 2, 2},
      {"PMI_RANK=1 PMI_SIZE=4 MPI_LOCALNRANKS=2", 1, 4, 64, 32},
      {batch + lightning + "NODE_RANK=0 MASTER_ADDR=127.0.0.1", 3, 8, 64, 8},
      {lightning + "NODE_RANK=0 MASTER_ADDR=first", 3, 8, 64, 64},
      {lightning + "NODE_RANK=1 MASTER_ADDR=first LOCAL_WORLD_SIZE=4", 7, 8, 64,
       16}};
  for (const auto& expected : cases) {
    SCOPED_TRACE(expected.variables);
    const Variables variables(expected.variables);
    const Rank found = test::Must(RankFromLauncher());
    EXPECT_EQ(found.rank, expected.rank);
    EXPECT_EQ(found.world_size, expected.world_size);
    EXPECT_EQ(ShareOfCpus(expected.usable, 64, INT_MAX), expected.share);
  }
  const Variables variables(lightning + "NODE_RANK=1");
  EXPECT_ERROR(RankFromLauncher(), kInvalidArgument, "LOCAL_WORLD_SIZE");
}

TEST(Launcher, RanksShareTheirContainersQuota) {
  EXPECT_EQ(ShareOfCpus(64, 64, 6), 6);
  const Variables variables("LOCAL_WORLD_SIZE=2");
  EXPECT_EQ(ShareOfCpus(64, 64, 6), 3);
}

TEST(Threads, ObeyTheEnvironment) {
  const int share = LoaderThreads();
  for (const auto& [settings, operators, loaders] :
       {std::tuple("OMP_NUM_THREADS=7,2", 7, share),
        {"OMP_NUM_THREADS=1 HEADRACE_THREADS=5", 5, 5},
        {"OMP_NUM_THREADS=3 HEADRACE_THREADS=many", 3, share},
        {"OMP_NUM_THREADS=0", share, share},
        {"", share, share}}) {
    const Variables variables(settings);
    EXPECT_EQ(LoaderThreads(), loaders) << settings;
    EXPECT_EQ(NumThreads(), operators) << settings;
  }
}

TEST(Threads, AForkedWorkerSharesNoJobOut) {
  const Variables variables("HEADRACE_THREADS=4");
  ASSERT_EQ(LoaderThreads(), 4);
  EXPECT_EQ(ThreadShare(9).parts(), 4);
  EXPECT_EXIT(_exit(ThreadShare(9).parts()), testing::ExitedWithCode(1), "");
}

TEST(CpuQuota, IsTheLeastOfAGroupAndThoseAboveIt) {
  const std::filesystem::path root = test::ScratchFolder(),
                              groups = root / "sys/fs/cgroup";
  EXPECT_EQ(CpuQuota(root), std::nullopt);

  test::WriteBytes(root / "proc/self/cgroup", "0::/pod/job\n");
  test::WriteBytes(groups / "pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(CpuQuota(root), std::nullopt);
  test::WriteBytes(groups / "pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(CpuQuota(root), 3);

  test::WriteBytes(root / "proc/self/cgroup",
                   "3:cpuset:/pod\n2:cpu,cpuacct:/docker/1f\n");
  test::WriteBytes(groups / "cpu/cpu.cfs_period_us", "50000\n");
  test::WriteBytes(groups / "cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(CpuQuota(root), std::nullopt);
  test::WriteBytes(groups / "cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(CpuQuota(root), 4);
}

TEST(Warn, GivesEachMessageOnce) {
  const test::CaughtWarnings caught;
  for (const char* message : {"one", "two", "one"}) Warn(message);
  EXPECT_THAT(caught.messages(), testing::ElementsAre("one", "two"));
}

TEST(InterruptScope, StopsAParallelForBetweenRanges) {
  constexpr int64_t kCount = 100'000;
  const SerialScope serial;
  int64_t done = 0;
  const auto body = [&](int64_t begin, int64_t end) { done += end - begin; };
  const auto should_stop = [&] { return done > kCount + 1000; };
  const InterruptScope scope(should_stop);
  ParallelFor(kCount, 1, body);
  EXPECT_EQ(done, kCount);
  EXPECT_THROW(ParallelFor(kCount, 1, body), Interrupted);
  EXPECT_LT(done, kCount + 2000);
}

}  // namespace
}  // namespace headrace::internal
