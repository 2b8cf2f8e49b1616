#include "headrace/datasets/loader/loader.h"

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "headrace/core/arena.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/subsets.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/tests/reference/image.h"
#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/pairs.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::FakeDataset;
using test::Iota;
using test::kAugment;
using test::Must;
using test::Pass;
using test::ValidIndices;
using test::ValidRows;

// Holds each read back until this many threads are reading.
class Meeting {
 public:
  explicit Meeting(size_t wanted) : wanted_(wanted) {}

  absl::Status Arrive() {
    std::unique_lock lock(mutex_);
    threads_.insert(std::this_thread::get_id());
    arrived_.notify_all();
    const bool met = arrived_.wait_for(lock, std::chrono::seconds(60), [&] {
      return threads_.size() >= wanted_;
    });
    return met ? absl::OkStatus()
               : absl::DeadlineExceededError(
                     absl::StrCat("only ", threads_.size(), " threads ran"));
  }

 private:
  const size_t wanted_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::set<std::thread::id> threads_;
};

HEADRACE_SIMD_SUITE(LoaderTest);

TEST_P(LoaderTest, GivesEachSamplesOwnBytesAt1And2And16RealThreads) {
  const internal::ThreadLimitForTest limit(16);
  const Transform transform = Must(Transform::Parse(kAugment));
  const DatasetPtr plain = FakeDataset(300);
  std::set<std::vector<std::string>> runs;
  for (const int threads : {1, 2, 16}) {
    Meeting meeting(threads);
    Loader loader = Must(Loader::Create(
        FakeDataset(300,
                    {.on_read = [&](int64_t) { return meeting.Arrive(); }}),
        {.transform = kAugment,
         .batch_size = 32,
         .shuffle = true,
         .seed = 7,
         .threads = threads}));
    ASSERT_OK(loader.SetEpoch(3));
    const std::vector<Batch> batches = Pass(loader);
    runs.insert(ValidRows(batches));
    for (int64_t row = 0; row < 32; ++row) {
      const test::Pair sample = Must(test::GetPair(
          *plain, batches[2].indices.values<int64_t>()[row], transform, 7, 3));
      ASSERT_TRUE(test::SameBits(batches[2].data.Row(row), sample.data));
      ASSERT_TRUE(test::SameBits(batches[2].labels.Row(row), sample.label));
    }
  }
  EXPECT_EQ(runs.size(), 1u);
}

// Steps that are not random are recorded once, for all samples of one layout.
TEST(Loader, ReusedStepsFollowEachSamplesLayout) {
  const auto arrays = [](const Tensor& data) {
    return Must(
        MakeArrayDataset(data, test::Noise(DType::kUInt8, {data.shape()[0]})));
  };
  const Tensor planes = test::Noise(DType::kUInt8, {9, 3, 6, 20}, 1);
  const Tensor pixels = reference::Permute(
      test::Noise(DType::kUInt8, {9, 6, 20, 3}, 2), {0, 3, 1, 2});
  const Tensor columns =
      reference::Permute(test::Noise(DType::kUInt8, {5, 9}, 3), {1, 0});
  const DatasetPtr widths =
      FakeDataset(30, {.width = [](int64_t index) { return 20 + index / 4; }});
  const DatasetPtr layouts =
      Must(Concatenate({arrays(planes), arrays(pixels), arrays(planes)}));
  const DatasetPtr grey = arrays(test::Noise(DType::kUInt8, {9, 6, 20}, 4));
  const std::pair<DatasetPtr, std::string> cases[] = {
      {widths, "center_crop(size=[4,18]) | horizontal_flip() | to_tensor()"},
      {widths, "resize(size=[5,7]) | to_tensor()"},
      {layouts, "pad(padding=2, fill=[1,2,3]) | to_tensor() | flatten()"},
      {layouts, "grayscale() | to_tensor()"},
      {layouts, "to_tensor() | pad(padding=1, fill=7)"},
      {grey, "vertical_flip() | normalize(mean=3, std=2)"},
      {arrays(columns), "to_tensor()"},
      {arrays(test::Noise(DType::kUInt8, {9, 2}, 5)),
       "normalize(mean=[1,2], std=[3,4])"}};
  for (const auto& [dataset, text] : cases) {
    Loader loader = Must(Loader::Create(
        dataset,
        {.transform = text, .batch_size = dataset->size(), .threads = 1}));
    const Tensor data = Pass(loader).at(0).data;
    const Transform transform = Must(Transform::Parse(text));
    for (int64_t row = 0; row < dataset->size(); ++row) {
      ASSERT_TRUE(test::SameBits(
          data.Row(row), Must(test::GetPair(*dataset, row, transform)).data))
          << text << ", sample " << row;
    }
  }
}

TEST(Loader, EndsWithAShortBatchOrDropsIt) {
  Loader loader = Must(Loader::Create(FakeDataset(10), {.batch_size = 4}));
  const std::vector<Batch> batches = Pass(loader);
  ASSERT_EQ(loader.size(), 3);
  EXPECT_EQ(Describe(batches.at(2).data), "float32 [2,3,6,20]");
  EXPECT_EQ(Describe(batches.at(2).labels), "int64 [2]");
  EXPECT_EQ(ValidIndices(batches), Iota(10));

  Loader dropping = Must(
      Loader::Create(FakeDataset(10), {.batch_size = 4, .drop_last = true}));
  EXPECT_EQ(dropping.size(), 2);
  EXPECT_EQ(ValidIndices(Pass(dropping)), Iota(8));

  Loader empty = Must(Loader::Create(FakeDataset(0), {.shuffle = true}));
  EXPECT_TRUE(Pass(empty).empty());
}

TEST(Loader, EachPassIsTheNextEpochEvenAfterABreak) {
  const LoaderOptions options = {.batch_size = 8, .shuffle = true};
  Loader whole = Must(Loader::Create(FakeDataset(50), options));
  const std::vector<int64_t> first = ValidIndices(Pass(whole));
  const std::vector<int64_t> second = ValidIndices(Pass(whole));
  EXPECT_NE(first, second);
  EXPECT_EQ(test::Sorted(second), Iota(50));
  EXPECT_EQ(whole.epoch(), 2);

  Loader broken = Must(Loader::Create(FakeDataset(50), options));
  ASSERT_OK(*broken.begin());
  EXPECT_EQ(ValidIndices(Pass(broken)), second);
  ASSERT_OK(broken.SetEpoch(0));
  EXPECT_EQ(ValidIndices(Pass(broken)), first);
}

TEST(Loader, SetEpochInALoopChangesOnlyTheNextPass) {
  const LoaderOptions options = {.batch_size = 8, .shuffle = true};
  Loader loader = Must(Loader::Create(FakeDataset(50), options));
  Loader plain = Must(Loader::Create(FakeDataset(50), options));
  std::vector<Batch> batches;
  for (const absl::StatusOr<Batch>& batch : loader) {
    batches.push_back(Must(batch));
    if (batches.size() == 2) ASSERT_OK(loader.SetEpoch(7));
    EXPECT_EQ(loader.epoch(), 0);
  }
  EXPECT_EQ(ValidIndices(batches), ValidIndices(Pass(plain)));
  ASSERT_OK(plain.SetEpoch(7));
  EXPECT_EQ(ValidIndices(Pass(loader)), ValidIndices(Pass(plain)));

  ASSERT_OK(*loader.begin());  // And leaves the loop.
  ASSERT_OK(loader.SetEpoch(3));
  EXPECT_EQ(loader.epoch(), 3);
}

TEST(Loader, CopiesOfOneImageGetTheirOwnDraws) {
  const Tensor copies = test::Noise(DType::kUInt8, {1, 32, 32})
                            .View({64, 1, 32, 32}, {0, 1024, 32, 1});
  Loader loader = Must(Loader::Create(
      Must(MakeArrayDataset(copies, test::Noise(DType::kInt8, {64}))),
      {.transform = "random_crop(size=8)", .batch_size = 16, .threads = 4}));
  std::set<std::string> batches;
  for (const Batch& batch : Pass(loader))
    batches.insert(test::BytesOf(batch.data));
  EXPECT_EQ(batches.size(), 4u);
}

TEST(Loader, AKeptBatchNeverChanges) {
  std::optional<Loader> loader = Must(Loader::Create(
      FakeDataset(600), {.transform = kAugment, .batch_size = 200}));
  const Batch kept = Pass(*loader)[0];
  const std::string bytes = test::BytesOf(kept.data);
  Pass(*loader);
  loader.reset();
  EXPECT_EQ(test::BytesOf(kept.data), bytes);
}

TEST(Loader, PutsChannelsLastOnRequest) {
  Loader planar = Must(
      Loader::Create(FakeDataset(5), {.transform = kAugment, .batch_size = 5}));
  Loader last = Must(Loader::Create(
      FakeDataset(5),
      {.transform = kAugment, .batch_size = 5, .channels_last = true}));
  EXPECT_TRUE(
      test::SameBits(Pass(last)[0].data,
                     reference::Permute(Pass(planar)[0].data, {0, 2, 3, 1})));
}

TEST(Loader, SlowFetchesOverlapBeyondItsThreadsAndChangeNothing) {
  std::mutex mutex;
  int in_flight = 0;
  int most_in_flight = 0;
  const auto slow = [&](int64_t) {
    std::unique_lock lock(mutex);
    most_in_flight = std::max(most_in_flight, ++in_flight);
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    lock.lock();
    --in_flight;
    return absl::OkStatus();
  };
  const LoaderOptions options = {.transform = kAugment,
                                 .batch_size = 16,
                                 .shuffle = true,
                                 .threads = 2,
                                 .read_threads = 8};
  Loader fetching = Must(Loader::Create(
      FakeDataset(200, {.on_read = slow, .fetches = true}), options));
  Loader plain = Must(Loader::Create(FakeDataset(200), options));
  EXPECT_EQ(ValidRows(Pass(fetching)), ValidRows(Pass(plain)));
  EXPECT_GT(most_in_flight, 2);
  EXPECT_LE(most_in_flight, 8 + 2);
  EXPECT_EQ(fetching.stats().samples, 200);
  EXPECT_GE(fetching.stats().read_seconds, 2.0);
}

TEST(Loader, FetchesFewLargeFilesAtOnce) {
  constexpr int64_t kCount = 100;
  std::mutex mutex;
  int in_flight = 0, most_in_flight = 0;
  const auto slow = [&](int64_t index) {
    std::unique_lock lock(mutex);
    ++in_flight;
    // The first fetches start before any size is known.
    if (index > kCount / 2)
      most_in_flight = std::max(most_in_flight, in_flight);
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(15));
    lock.lock();
    --in_flight;
    return absl::OkStatus();
  };
  Loader loader = Must(Loader::Create(
      FakeDataset(kCount,
                  {.on_read = slow, .fetches = true, .file_bytes = 16 << 20}),
      {.batch_size = 50, .threads = 2}));
  EXPECT_EQ(ValidIndices(Pass(loader)).size(), size_t{kCount});
  // Two for each thread are fetched ahead, and each may fetch one itself.
  EXPECT_LE(most_in_flight, 2 * 2 + 2);
}

TEST(Loader, DrawsWithReplacementInProportion) {
  std::vector<double> weights = {0, 1, 3, 0};
  Loader weighted = Must(Loader::Create(FakeDataset(4), {.transform = kAugment,
                                                         .batch_size = 100,
                                                         .weights = weights,
                                                         .num_samples = 4000}));
  const std::vector<Batch> batches = Pass(weighted);
  const std::vector<int64_t> drawn = ValidIndices(batches);
  EXPECT_NEAR(std::ranges::count(drawn, 1), 1000, 100);
  EXPECT_EQ(std::ranges::count(drawn, 1) + std::ranges::count(drawn, 2), 4000);
  const std::vector<std::string> rows = ValidRows(batches);
  EXPECT_GT(std::set(rows.begin(), rows.end()).size(), 250u)
      << "each occurrence has its own draws";

  // Class 0 has two samples, and the other nine have one.
  Loader balanced = Must(Loader::Create(
      FakeDataset(11),
      {.batch_size = 100, .balance_classes = true, .num_samples = 5000}));
  const std::vector<int64_t> even = ValidIndices(Pass(balanced));
  EXPECT_NEAR(std::ranges::count(even, 10), 250, 60);
  EXPECT_NEAR(std::ranges::count(even, 9), 500, 80);
}

TEST(Loader, RefusesWrongOptionsAtOnce) {
  const auto create = [](const LoaderOptions& options) {
    return Loader::Create(FakeDataset(3), options);
  };
  EXPECT_ERROR(create({.batch_size = 0}), kInvalidArgument, "batch_size");
  EXPECT_ERROR(create({.threads = 0}), kInvalidArgument, "threads");
  EXPECT_ERROR(create({.rank = 2, .world_size = 2}), kInvalidArgument,
               "rank 2");
  EXPECT_ERROR(create({.transform = "normalize(mean=[1,2], std=1)"}),
               kInvalidArgument, "normalize: mean");
  EXPECT_ERROR(create({.weights = {{1, 2}}}), kInvalidArgument,
               "weights has 2");
  EXPECT_ERROR(create({.weights = {{1, -2, 3}}}), kInvalidArgument, "weights",
               "-2");
  EXPECT_ERROR(create({.weights = {{0, 0, 0}}}), kInvalidArgument, "weights",
               "positive");
  EXPECT_ERROR(create({.num_samples = 5}), kInvalidArgument, "num_samples");
}

}  // namespace
}  // namespace headrace
