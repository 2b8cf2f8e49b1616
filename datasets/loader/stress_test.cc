#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "absl/base/config.h"
#include "headrace/core/arena.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/kernels/normalize/normalize.h"
#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::FakeDataset;
using test::Must;
using test::Pass;
using test::ValidRows;

const LoaderOptions kOptions = {.transform = test::kAugment,
                                .batch_size = 8,
                                .shuffle = true,
                                .threads = 3};

std::vector<std::string> FirstEpoch(int64_t size) {
  Loader loader = Must(Loader::Create(FakeDataset(size), kOptions));
  return ValidRows(Pass(loader));
}

TEST(LoaderStress, ThousandsAreDroppedInMidEpoch) {
  const internal::ThreadLimitForTest limit(4);
  const auto slow = [](int64_t) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    return absl::OkStatus();
  };
  for (int i = 0; i < 2000; ++i) {
    const DatasetPtr dataset =
        i % 50 == 2 ? FakeDataset(1000, {.on_read = slow, .fetches = true})
                    : FakeDataset(1000);
    {
      Loader loader = Must(Loader::Create(dataset, kOptions));
      ASSERT_OK(loader.StartPass());
      for (int taken = 0; taken < i % 3; ++taken)
        ASSERT_EQ(Must(loader.Next())->size(), 8);
      if (i % 7 == 0) ASSERT_OK(loader.StartPass());
    }
    ASSERT_EQ(dataset.use_count(), 1)
        << "a dropped loader still holds its dataset";
  }
}

TEST(LoaderStress, OneThatIsNeverReadStaysBoundedAndBlocksNoOther) {
  std::atomic<int> reads = 0;
  const auto count = [&](int64_t) {
    ++reads;
    return absl::OkStatus();
  };
  Loader stalled = Must(Loader::Create(FakeDataset(500, {count}), kOptions));
  ASSERT_OK(stalled.StartPass());

  const std::vector<std::string> expected = FirstEpoch(500);
  std::vector<std::thread> others;
  others.reserve(4);
  for (int i = 0; i < 4; ++i)
    others.emplace_back([&] { EXPECT_EQ(FirstEpoch(500), expected); });
  for (std::thread& other : others) other.join();
  EXPECT_LE(reads, 2 * kOptions.batch_size);

  std::vector<Batch> late;
  while (const std::optional<Batch> batch = Must(stalled.Next()))
    late.push_back(*batch);
  EXPECT_EQ(ValidRows(late), expected);
}

TEST(LoaderStress, OneWhoseReadsHangBlocksNoOtherAndCanBeWaitedOn) {
  std::atomic<bool> released = false;
  const auto hang = [&](int64_t) {
    released.wait(false);
    return absl::OkStatus();
  };
  Loader hung = Must(Loader::Create(FakeDataset(50, {hang}), kOptions));
  EXPECT_FALSE(hung.WaitFor(std::chrono::milliseconds(20)));
  const std::vector<std::string> expected = FirstEpoch(50);
  released = true;
  released.notify_all();
  EXPECT_TRUE(hung.WaitFor(std::chrono::nanoseconds::max()));
  EXPECT_EQ(ValidRows({*Must(hung.Next())})[0], expected[0]);
}

TEST(LoaderStress, OperatorsRunFromManyThreadsBesideIt) {
  const internal::ThreadLimitForTest limit(4);
  ASSERT_OK(SetNumThreads(4));
  const Tensor images = test::Noise(DType::kUInt8, {4, 128, 128, 3});
  const Tensor expected = Must(Normalize(images, {{0.5}, {0.25}}));
  const std::vector<std::string> rows = FirstEpoch(300);
  std::vector<std::thread> callers;
  callers.reserve(6);
  for (int i = 0; i < 6; ++i) {
    callers.emplace_back([&] {
      for (int call = 0; call < 10; ++call)
        EXPECT_TRUE(
            test::SameBits(Must(Normalize(images, {{0.5}, {0.25}})), expected));
    });
  }
  for (int i = 0; i < 5; ++i) EXPECT_EQ(FirstEpoch(300), rows);
  for (std::thread& caller : callers) caller.join();
}

TEST(LoaderStress, InAForkedChildAStartedOneSaysWhyNotAndANewOneWorks) {
#if defined(ABSL_HAVE_THREAD_SANITIZER) || defined(ABSL_HAVE_ADDRESS_SANITIZER)
  GTEST_SKIP()
      << "the sanitisers' own locks do not survive a fork beside threads";
#endif
  const std::vector<std::string> expected = FirstEpoch(100);
  std::optional<Loader> started =
      Must(Loader::Create(FakeDataset(100'000), kOptions));
  ASSERT_OK(started->Next());
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool refused = absl::IsFailedPrecondition(started->Next().status());
    started.reset();
    _exit(refused && FirstEpoch(100) == expected ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_OK(started->Next());
}

}  // namespace
}  // namespace headrace
