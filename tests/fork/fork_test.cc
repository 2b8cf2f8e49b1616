// Forks while other threads are stopped at one instruction after another. A
// child must be able to do the whole job itself, and to exit as a program does.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#include "absl/strings/str_cat.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/readers/source.h"
#include "headrace/kernels/registry/registry.h"
#include "headrace/tests/fork/stepper.h"
#include "headrace/tests/support/dataset_files.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

using test::Must;

constexpr int kBatches = 3;

// The library's own locks are held for more instructions than this. oneTBB's
// are not, but an exit alone meets those.
constexpr int kStopsPerJob = 8;

[[noreturn]] void Fail(const std::string& message) {
  std::fputs(message.c_str(), stderr);
  _exit(1);
}

// A batch is large enough to come from the buffer pool.
Loader MakeLoader(const std::string& source) {
  return Must(Loader::Create(Must(OpenSource(source)),
                             {.transform = "pad(padding=50) | to_tensor()",
                              .batch_size = 2,
                              .threads = 2}));
}

void Consume(Loader& loader) {
  int batches = 0;
  while (const std::optional<Batch> batch = Must(loader.Next())) {
    Must(Must(Operators().Find("squeeze"))->run(batch->data, {}));
    ++batches;
  }
  if (batches != kBatches) Fail("a pass lost batches");
  if (!loader.LoadState(loader.SaveState()).ok()) Fail("a state was refused");
}

void DoJob(const std::string& source) {
  Loader loader = MakeLoader(source);
  Consume(loader);
}

// Runs `work` on a thread of its own, and forks until that is done.
void ForkBeside(absl::FunctionRef<void()> work, const std::string& source,
                int stops_per_fork) {
  std::atomic<bool> done = false;
  test::RunWithoutDeadlock([&] {
    std::thread([&] {
      work();
      done = true;
      while (true) pause();
    }).detach();
  });
  int forks = 0;
  for (int stops = 0; !done; test::ResumeStoppedThreads()) {
    while (!done && !test::AnyThreadIsStopped())
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    if (++stops % stops_per_fork != 0) continue;
    pid_t child = -1;
    test::RunWithoutDeadlock([&] { child = fork(); });
    if (child == 0) {
      alarm(60);
      if (stops % kStopsPerJob == 0) DoJob(source);
      std::exit(0);
    }
    ++forks;
    int status = -1;
    waitpid(child, &status, 0);
    if (status != 0) Fail(absl::StrCat("child ", forks, ": status ", status));
  }
  if (forks < 100) Fail(absl::StrCat("only ", forks, " forks"));
  _exit(0);
}

// Each case runs in a process of its own, in which nothing has started yet.
class Fork : public testing::Test {
 protected:
  void SetUp() override {
    if (!test::CanStep()) GTEST_SKIP() << "needs x86-64, and no sanitiser";
    const std::filesystem::path folder = test::ScratchFolder();
    constexpr int kSamples = 2 * kBatches;
    test::WriteBytes(folder / "train-images-idx3-ubyte",
                     test::Idx({kSamples, 2, 2}, std::string(kSamples * 4, 1)));
    test::WriteBytes(folder / "train-labels-idx1-ubyte",
                     test::Idx({kSamples}, std::string(kSamples, 1)));
    source_ = absl::StrCat("mnist:", folder.string());
  }

  std::string source_;
};

TEST_F(Fork, ByTheThreadThatStartedTheLoader) {
  const auto program = [&] {
    Loader loader = MakeLoader(source_);
    test::StepNewThreads();
    test::RunWithoutDeadlock([&] {
      if (!loader.StartPass().ok()) Fail("the loader did not start");
    });
    ForkBeside([&] { Consume(loader); }, source_, /*stops_per_fork=*/1);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

TEST_F(Fork, WhileAnotherThreadUsesEverythingForTheFirstTime) {
  const auto program = [&] {
    test::StepNewThreads();
    ForkBeside([&] { DoJob(source_); }, source_, kStopsPerJob);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace headrace
