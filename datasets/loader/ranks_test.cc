#include <cstdlib>

#include "headrace/datasets/loader/loader.h"
#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

using test::FakeDataset;
using test::Must;

// One pass of every rank, step by step. Checks that they keep in step.
std::vector<Batch> Interleave(std::vector<Loader>& ranks) {
  std::vector<std::vector<Batch>> passes;
  for (Loader& loader : ranks) {
    passes.emplace_back();
    for (const absl::StatusOr<Batch>& batch : loader) {
      if (batch.ok()) passes.back().push_back(*batch);
    }
    EXPECT_EQ(std::ssize(passes.back()), ranks[0].size());
  }
  std::vector<Batch> all;
  for (size_t step = 0; step < passes[0].size(); ++step) {
    for (const std::vector<Batch>& pass : passes) all.push_back(pass.at(step));
  }
  return all;
}

std::vector<Loader> World(const DatasetPtr& dataset, int64_t size,
                          LoaderOptions options) {
  std::vector<Loader> ranks;
  options.world_size = size;
  for (options.rank = 0; options.rank < size; ++*options.rank)
    ranks.push_back(Must(Loader::Create(dataset, options)));
  return ranks;
}

TEST(Ranks, TakeTheSameStepsAndTogetherEqualOneProcess) {
  struct Case {
    int64_t samples, ranks, batch, steps;
  };
  for (const Case c : {Case{9, 2, 4, 2},
                       {7, 3, 2, 2},
                       {2, 5, 3, 1},
                       {50, 2, 5, 5},
                       {1, 2, 1, 1}}) {
    const LoaderOptions options = {
        .transform = test::kAugment, .batch_size = c.batch, .shuffle = true};
    Loader alone = Must(Loader::Create(FakeDataset(c.samples), options));
    std::vector<Loader> ranks = World(FakeDataset(c.samples), c.ranks, options);
    EXPECT_EQ(ranks[0].size(), c.steps);
    for (int epoch = 0; epoch < 2; ++epoch) {
      const std::vector<Batch> all = Interleave(ranks);
      for (const Batch& batch : all) EXPECT_EQ(batch.data.shape()[0], c.batch);
      EXPECT_EQ(test::Sorted(test::ValidIndices(all)), test::Iota(c.samples));
      EXPECT_EQ(test::ValidRows(all), test::ValidRows(test::Pass(alone)));
    }
  }
}

TEST(Ranks, EachReadableSampleIsValidOnceUnderEachOnError) {
  for (const OnError on_error :
       {OnError::kRaise, OnError::kSkip, OnError::kReplace}) {
    for (const int64_t size : {2, 3, 9}) {
      std::vector<Loader> ranks =
          World(FakeDataset(7, test::Failing({0, 2, 3})), size,
                {.batch_size = 2, .on_error = on_error});
      EXPECT_EQ(test::ValidIndices(Interleave(ranks)),
                (std::vector<int64_t>{1, 4, 5, 6}));
      size_t listed = 0;
      for (const Loader& loader : ranks)
        listed += loader.stats().bad_samples.size();
      EXPECT_EQ(listed, on_error == OnError::kRaise ? 0u : 3u);
    }
  }
}

TEST(Ranks, DropTheSameLastStep) {
  std::vector<Loader> ranks =
      World(FakeDataset(15), 2, {.batch_size = 4, .drop_last = true});
  EXPECT_EQ(test::ValidIndices(Interleave(ranks)), test::Iota(8));
}

TEST(Ranks, ComeFromTheLauncherOnRequest) {
  const auto create = [] {
    return Loader::Create(FakeDataset(8), {.from_environment = true});
  };
  EXPECT_EQ(Must(create()).options().world_size, 1);
  setenv("SLURM_PROCID", "0", 1);
  setenv("SLURM_NTASKS", "2", 1);
  EXPECT_EQ(Must(create()).options().world_size, 1);
  setenv("SLURM_PROCID", "1", 1);
  EXPECT_EQ(Must(create()).options().rank, 1);
  setenv("RANK", "3", 1);
  EXPECT_ERROR(create(), kInvalidArgument, "WORLD_SIZE is not set");
  setenv("WORLD_SIZE", "four", 1);
  EXPECT_ERROR(create(), kInvalidArgument, "WORLD_SIZE is 'four'");
  setenv("WORLD_SIZE", "4", 1);
  Loader loader = Must(create());
  EXPECT_EQ(test::ValidIndices(test::Pass(loader)),
            (std::vector<int64_t>{3, 7}));
  for (const LoaderOptions& unplaced : {LoaderOptions(), {.world_size = 4}}) {
    EXPECT_ERROR(Loader::Create(FakeDataset(8), unplaced), kInvalidArgument,
                 "one of 4 processes");
  }
  EXPECT_EQ(
      Must(Loader::Create(FakeDataset(8), {.rank = 0, .world_size = 1})).size(),
      8);
  for (const char* name :
       {"RANK", "WORLD_SIZE", "SLURM_PROCID", "SLURM_NTASKS"})
    unsetenv(name);
}

}  // namespace
}  // namespace headrace
