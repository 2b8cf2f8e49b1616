#include "headrace/datasets/subsets.h"

#include <algorithm>
#include <numeric>

#include "headrace/datasets/arrays.h"
#include "headrace/datasets/labels.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/tests/support/pairs.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Make;
using test::Must;

DatasetPtr Labelled(const std::vector<int32_t>& labels) {
  const Tensor values =
      Must(Tensor::FromValues<int32_t>({std::ssize(labels)}, labels));
  return Must(MakeArrayDataset(values, values));
}

// Checks that each sample still comes with its own label.
std::vector<int64_t> Labels(const Dataset& dataset) {
  const Tensor all = Must(ReadLabels(dataset));
  std::vector<int64_t> labels;
  for (int64_t i = 0; i < dataset.size(); ++i) {
    labels.push_back(all.values<int64_t>()[i]);
    EXPECT_EQ(Must(test::GetPair(dataset, i)).data.values<float>()[0],
              labels.back());
  }
  return labels;
}

TEST(Arrays, RefusesWhatDoesNotPairUp) {
  const Tensor two = Make<int8_t>({2}, {0, 2});
  EXPECT_ERROR(MakeArrayDataset(two, Make<int8_t>({1}, {0})), kInvalidArgument,
               "[2]", "[1]");
  EXPECT_ERROR(MakeArrayDataset(two, two, {.classes = {"a", "b"}}),
               kInvalidArgument, "sample 1 has label 2");
  EXPECT_ERROR(MakeArrayDataset(two, Make<uint64_t>({2}, {0, UINT64_MAX})),
               kInvalidArgument, "int64");
}

TEST(Subsets, SubsetsAndConcatenationsCompose) {
  const DatasetPtr all =
      Must(Concatenate({Labelled({1, 2}), Labelled({}), Labelled({3, 4, 5})}));
  EXPECT_EQ(Labels(*all), (std::vector<int64_t>{1, 2, 3, 4, 5}));
  EXPECT_EQ(Labels(*Must(Subset(all, {4, 0, 4}))),
            (std::vector<int64_t>{5, 1, 5}));
  const DatasetPtr alike = Labelled({7, 7});
  EXPECT_NE(Must(Subset(alike, {0}))->Fingerprint(),
            Must(Subset(alike, {1}))->Fingerprint());
  EXPECT_ERROR(Subset(all, {5}), kOutOfRange, "index 5");
  const Tensor row = Make<int32_t>({1, 1}, {0});
  EXPECT_ERROR(Concatenate({all, Must(MakeArrayDataset(row, row))}),
               kInvalidArgument, "dataset 1", "int32 [1]");
}

TEST(Subsets, ASplitHoldsEachSampleOnceAndCanKeepEachClasssShare) {
  std::vector<int32_t> labels(1003);
  for (size_t i = 0; i < labels.size(); ++i)
    labels[i] = i < 900 ? 0 : i < 990 ? 1 : 2;
  const DatasetPtr dataset = Labelled(labels);
  for (const bool stratify : {false, true}) {
    const SplitIndices split = Must(RandomSplit(*dataset, {0.2, 1, stratify}));
    EXPECT_EQ(split.validation.size(), 201u);
    EXPECT_EQ(split.validation,
              Must(RandomSplit(*dataset, {0.2, 1, stratify})).validation);
    EXPECT_NE(split.validation,
              Must(RandomSplit(*dataset, {0.2, 2, stratify})).validation);
    std::vector<int64_t> both(labels.size());
    std::vector<int64_t> each(labels.size());
    std::ranges::merge(split.train, split.validation, both.begin());
    std::iota(each.begin(), each.end(), 0);
    EXPECT_EQ(both, each);
    if (!stratify) continue;
    const std::vector<int64_t> held =
        Labels(*Must(Subset(dataset, split.validation)));
    EXPECT_EQ(std::ranges::count(held, 0), 180);
    EXPECT_EQ(std::ranges::count(held, 1), 18);
  }
  EXPECT_ERROR(RandomSplit(*dataset, {1.5}), kInvalidArgument,
               "validation_fraction");
}

}  // namespace
}  // namespace headrace
