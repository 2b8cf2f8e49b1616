#include "headrace/datasets/loader/batch_queue.h"

#include <cstdint>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "headrace/datasets/arrays.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using testing::ElementsAre;

BatchQueue MakeQueue(int threads) {
  const DatasetPtr dataset =
      MakeArrayDataset(test::Noise(DType::kUInt8, {4, 3, 16, 16}),
                       test::Make<int64_t>({4}, {0, 10, 20, 30}))
          .value();
  return BatchQueue::Create(
             dataset,
             {.transform = "random_rotation(degrees=90)", .threads = threads})
      .value();
}

TEST(BatchQueueTest, GivesWhatIsAskedForInOrderUnderAnyThreadCount) {
  Tensor first;
  for (const int threads : {1, 3}) {
    BatchQueue queue = MakeQueue(threads);
    ASSERT_TRUE(queue.Submit({{3, 3, 0}, 7}).ok());
    ASSERT_TRUE(queue.Submit({{1}, 7, 3}).ok());
    const Batch batch = queue.Take().value();
    EXPECT_THAT(batch.labels.values<int64_t>(), ElementsAre(30, 30, 0));
    EXPECT_FALSE(
        test::SameBits(batch.data.Slice(0, 0, 1), batch.data.Slice(0, 1, 2)));
    if (threads == 1) first = batch.data;
    EXPECT_TRUE(test::SameBits(batch.data, first));
    EXPECT_THAT(queue.Take()->labels.values<int64_t>(), ElementsAre(10));
    EXPECT_EQ(queue.stats().samples, 4);
  }
}

TEST(BatchQueueTest, WritesIntoTheCallersMemoryIfItFits) {
  BatchQueue queue = MakeQueue(2);
  const Tensor memory =
      test::Guarded(test::Noise(DType::kFloat32, {2, 3, 16, 16}));
  ASSERT_TRUE(queue.Submit({.indices = {0, 1}, .memory = memory}).ok());
  ASSERT_TRUE(queue.Submit({.indices = {0, 1, 2}, .memory = memory}).ok());
  EXPECT_EQ(queue.Take()->data.data(), memory.data());
  const Tensor larger = queue.Take()->data;
  EXPECT_NE(larger.data(), memory.data());
  EXPECT_TRUE(test::SameBits(larger.Slice(0, 0, 2), memory));
}

TEST(BatchQueueTest, RefusesBadRequestsAndForgetsClearedOnes) {
  BatchQueue queue = MakeQueue(2);
  EXPECT_TRUE(absl::IsOutOfRange(queue.Submit({{0, 4}})));
  EXPECT_TRUE(absl::IsInvalidArgument(queue.Submit({})));
  ASSERT_TRUE(queue.Submit({{0}}).ok());
  ASSERT_TRUE(queue.Clear().ok());
  EXPECT_TRUE(absl::IsFailedPrecondition(queue.Take().status()));
}

}  // namespace
}  // namespace headrace
