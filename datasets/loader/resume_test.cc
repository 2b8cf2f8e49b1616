#include <atomic>

#include "absl/strings/str_replace.h"
#include "headrace/core/digest.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/subsets.h"
#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::FakeDataset;
using test::kAugment;
using test::Must;
using test::Pass;
using test::ValidIndices;
using test::ValidRows;

const LoaderOptions kShuffled = {
    .transform = kAugment, .batch_size = 8, .shuffle = true, .seed = 42};

Loader Restored(const DatasetPtr& dataset, const LoaderOptions& options,
                const std::string& state) {
  Loader loader = Must(Loader::Create(dataset, options));
  EXPECT_OK(loader.LoadState(state));
  return loader;
}

TEST(Resume, GoesOnExactlyUnderAnyThreadsBatchAndWorld) {
  LoaderOptions weighted = kShuffled;
  weighted.balance_classes = true;
  for (LoaderOptions options : {kShuffled, weighted}) {
    const DatasetPtr dataset = FakeDataset(53);
    Loader unbroken = Must(Loader::Create(dataset, options));
    std::string state = unbroken.SaveState();
    EXPECT_LT(state.size(), 400u);
    std::vector<Batch> expected;
    while (unbroken.epoch() < 3)
      std::ranges::copy(Pass(unbroken), std::back_inserter(expected));

    // Each turn takes one step with a different batch size, thread count and
    // world size, from the state that the previous turn saved.
    std::vector<Batch> resumed;
    for (int turn = 0; Restored(dataset, options, state).epoch() < 3; ++turn) {
      options.batch_size = 1 + turn % 5;
      options.threads = 1 + turn % 4;
      options.world_size = 1 + turn % 3;
      std::vector<std::string> states;
      for (options.rank = options.world_size; options.rank > 0;) {
        LoaderOptions of_rank = options;
        of_rank.rank = *options.world_size - (*options.rank)--;
        Loader loader = Restored(dataset, of_rank, state);
        if (const std::optional<Batch> batch = Must(loader.Next()))
          resumed.push_back(*batch);
        states.push_back(loader.SaveState());
        ASSERT_EQ(states.back(), states[0]);
      }
      state = states[0];
    }
    EXPECT_EQ(ValidRows(resumed), ValidRows(expected));
  }
}

TEST(Resume, AtAnEpochsEdgeFollowsTheUnbrokenRun) {
  const DatasetPtr dataset = FakeDataset(16);
  Loader loader = Must(Loader::Create(dataset, kShuffled));
  std::string after_last_batch;
  for (const absl::StatusOr<Batch>& batch : loader) {
    ASSERT_OK(batch);
    after_last_batch = loader.SaveState();
  }
  Loader after_pass = Restored(dataset, kShuffled, loader.SaveState());
  Loader in_pass = Restored(dataset, kShuffled, after_last_batch);
  const std::vector<std::string> next = ValidRows(Pass(loader));
  EXPECT_EQ(ValidRows(Pass(after_pass)), next);
  EXPECT_TRUE(Pass(in_pass).empty());
  EXPECT_EQ(ValidRows(Pass(in_pass)), next);
}

TEST(Resume, ReadsNoSkippedSampleAndSurvivesSetEpoch) {
  Loader first = Must(Loader::Create(FakeDataset(40), {.batch_size = 10}));
  ASSERT_OK(first.SetEpoch(5));
  for (int i = 0; i < 3; ++i) ASSERT_OK(first.Next());
  Loader second = Restored(FakeDataset(40, test::Failing(test::Iota(30))),
                           {.batch_size = 4}, first.SaveState());
  ASSERT_OK(second.SetEpoch(5));
  EXPECT_EQ(ValidIndices(Pass(second)),
            (std::vector<int64_t>{30, 31, 32, 33, 34, 35, 36, 37, 38, 39}));

  std::atomic<int> reads = 0;
  const auto count = [&](int64_t) {
    ++reads;
    return absl::OkStatus();
  };
  Loader counted =
      Restored(FakeDataset(40, {count}), {.batch_size = 4}, first.SaveState());
  Pass(counted);
  EXPECT_EQ(reads, 10);
}

TEST(Resume, RefusesAnotherRunsStateWithTheReason) {
  Loader loader = Must(Loader::Create(FakeDataset(20), kShuffled));
  const std::string state = loader.SaveState();
  const auto load = [&](const DatasetPtr& dataset,
                        const LoaderOptions& options) {
    return Must(Loader::Create(dataset, options)).LoadState(state);
  };
  EXPECT_ERROR(load(FakeDataset(21), kShuffled), kInvalidArgument,
               "another dataset", "count is 20", "21");
  EXPECT_ERROR(load(FakeDataset(20), {.shuffle = true, .seed = 43}),
               kInvalidArgument, "another seed", "42", "43");
  EXPECT_ERROR(load(FakeDataset(20), {.seed = 42}), kInvalidArgument,
               "another order", "shuffled");
  const auto edited = [&](std::string_view from, std::string_view to) {
    return loader.LoadState(absl::StrReplaceAll(state, {{from, to}}));
  };
  EXPECT_ERROR(edited("\"version\":1", "\"version\":2"), kInvalidArgument,
               "version is 2");
  EXPECT_ERROR(edited("\"position\":0", "\"position\":21"), kInvalidArgument,
               "position is 21");
  EXPECT_ERROR(edited("\"epoch\":0", "\"epoch\":-1"), kInvalidArgument,
               "epoch is -1");
  EXPECT_ERROR(edited("\"dataset\"", "\"other\""), kInvalidArgument, "missing");
  for (const std::string& text :
       {std::string("[]"), state.substr(1), std::string(60'000, '[')}) {
    EXPECT_ERROR(loader.LoadState(text), kInvalidArgument,
                 "is not a loader's state");
  }

  const auto labelled = [](uint64_t seed) {
    return Must(Loader::Create(
        Must(MakeArrayDataset(test::Noise(DType::kUInt8, {9}),
                              test::Noise(DType::kUInt8, {9}, seed)))));
  };
  EXPECT_OK(labelled(1).LoadState(labelled(1).SaveState()));
  EXPECT_ERROR(labelled(1).LoadState(labelled(2).SaveState()), kInvalidArgument,
               "digest");
}

// What follows is released: users' checkpoints rely on it. A new format version
// adds a state here, and no value here ever changes.

uint64_t DigestOfPass(const DatasetPtr& dataset, const LoaderOptions& options,
                      const std::string& state = "") {
  Loader loader = state.empty() ? Must(Loader::Create(dataset, options))
                                : Restored(dataset, options, state);
  Digest digest;
  for (const Batch& batch : Pass(loader))
    digest.Add(test::BytesOf(batch.indices)).Add(test::BytesOf(batch.data));
  return digest.value();
}

HEADRACE_SIMD_SUITE(Golden);

TEST_P(Golden, ASeedGivesTheSameOrderAndBatches) {
  Loader loader = Must(Loader::Create(FakeDataset(10), kShuffled));
  EXPECT_EQ(FormatShape(ValidIndices(Pass(loader))), "[4,7,8,9,3,5,1,0,6,2]");
  EXPECT_EQ(FormatShape(ValidIndices(Pass(loader))), "[0,3,2,4,5,1,7,6,8,9]");
  EXPECT_EQ(DigestOfPass(FakeDataset(1000), kShuffled), 2789712614262801026u);

  LoaderOptions options = kShuffled;
  options.rank = 2;
  options.world_size = 3;
  options.on_error = OnError::kReplace;
  EXPECT_EQ(
      DigestOfPass(FakeDataset(25, test::Failing({1, 2, 3, 5, 8, 13, 21})),
                   options),
      14523484151386821504u);
  options.balance_classes = true;
  EXPECT_EQ(DigestOfPass(FakeDataset(25), options), 11712098015250190288u);
}

TEST_P(Golden, EveryRandomStepKeepsItsDraws) {
  LoaderOptions options = kShuffled;
  options.transform =
      "random_resized_crop(size=12) | random_vertical_flip() | "
      "random_grayscale(p=0.3) | "
      "color_jitter(brightness=0.4, contrast=0.4, saturation=0.4, hue=0.1) | "
      "to_tensor() | random_erasing(value=random) | "
      "mixup(alpha=0.2, num_classes=10) | cutmix(num_classes=10)";
  EXPECT_EQ(DigestOfPass(FakeDataset(200), options), 5723910284120046430u);
}

TEST_P(Golden, AStateOfVersion1Resumes) {
  const std::string state = R"({
    "format": "headrace.loader", "version": 1, "epoch": 3, "position": 8,
    "dataset": {"kind": "fake", "split": "", "count": 100, "shape": "[3,6,20]",
                "digest": "a6ff083395733864"},
    "order": {"kind": "shuffled", "length": 100, "seed": "42",
              "weights": "0000000000000000"}})";
  EXPECT_EQ(DigestOfPass(FakeDataset(100), kShuffled, state),
            2493541999920097818u);
}

TEST(GoldenViews, KeepTheirSplitAndFingerprint) {
  const DatasetPtr dataset = FakeDataset(20);
  const std::vector<int64_t> held =
      Must(RandomSplit(*dataset, {0.25, 42})).validation;
  EXPECT_EQ(FormatShape(held), "[3,12,16,18,19]");
  EXPECT_EQ(
      Must(Concatenate({dataset, Must(Subset(dataset, held))}))->Fingerprint(),
      10710622680215215168u);
}

}  // namespace
}  // namespace headrace
