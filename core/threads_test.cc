#include "headrace/core/threads.h"

#include <latch>
#include <new>
#include <vector>

#include "headrace/core/arena.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

class ParallelForTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(SetNumThreads(8)); }

  const internal::ThreadLimitForTest limit_{8};
};

TEST_F(ParallelForTest, CoversEachItemOnceInRangesOfAtLeastTheGrain) {
  for (const int64_t count : {0, 1, 19, 20, 1001}) {
    std::vector<int> visits(count);
    ParallelFor(count, 10, [&](int64_t begin, int64_t end) {
      EXPECT_GE(end - begin, std::min<int64_t>(count, 10));
      while (begin < end) ++visits[begin++];
    });
    EXPECT_EQ(visits, std::vector<int>(count, 1));
  }
}

TEST_F(ParallelForTest, RunsThatManyThreadsAndDoesNotNest) {
  std::latch all_here(8);
  ParallelFor(8, 1, [&](int64_t, int64_t) {
    all_here.arrive_and_wait();
    EXPECT_EQ(ParallelWidth(), 1);
  });
  EXPECT_EQ(ParallelWidth(), 8);
}

TEST_F(ParallelForTest, AShareGetsOnlyThreadsThatAreIdle) {
  using internal::ThreadShare;
  EXPECT_EQ(ThreadShare(3).parts(), 3);
  {
    const ThreadShare first(100), second(100);
    EXPECT_EQ(first.parts(), 8);
    EXPECT_EQ(second.parts(), 4);
    std::vector<int> visits(4);
    second.Run([&](int64_t part) { ++visits[part]; });
    EXPECT_EQ(visits, std::vector<int>(4, 1));
  }
  std::latch all_here(8), all_asked(8);
  ParallelFor(8, 1, [&](int64_t, int64_t) {
    all_here.arrive_and_wait();
    EXPECT_EQ(ThreadShare(100).parts(), 1);
    all_asked.arrive_and_wait();
  });
  EXPECT_EQ(ThreadShare(100).parts(), 8);
  const SerialScope serial;
  EXPECT_EQ(ThreadShare(100).parts(), 1);
}

TEST_F(ParallelForTest, PassesOnAnException) {
  const auto body = [](int64_t begin, int64_t) {
    if (begin == 5) throw std::bad_alloc();
  };
  EXPECT_THROW(ParallelFor(8, 1, body), std::bad_alloc);
  EXPECT_ERROR(SetNumThreads(0), kInvalidArgument, "threads");
}

}  // namespace
}  // namespace headrace
