#include <atomic>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "gmock/gmock.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Failing;
using test::FakeDataset;
using test::Must;
using test::Pass;
using testing::ElementsAre;
using testing::HasSubstr;

// One pass, as each batch's indices or each error's message.
std::vector<std::string> Events(Loader& loader) {
  std::vector<std::string> events;
  for (const absl::StatusOr<Batch>& batch : loader) {
    events.emplace_back(batch.ok()
                            ? FormatShape(batch->indices.values<int64_t>())
                            : batch.status().message());
  }
  return events;
}

TEST(LoaderErrors, ArriveInSampleOrderAndLoseNoGoodSample) {
  for (const bool fetches : {false, true}) {
    test::FakeOptions options = Failing({7, 1, 3, 4, 5});
    options.fetches = fetches;
    Loader loader = Must(Loader::Create(FakeDataset(10, options),
                                        {.batch_size = 3, .threads = 4}));
    for (int pass = 0; pass < 2; ++pass) {
      EXPECT_THAT(Events(loader),
                  ElementsAre("file-1: cut off", "[0,2]", "file-3: cut off",
                              "file-4: cut off", "file-5: cut off",
                              "file-7: cut off", "[6,8]", "[9]"));
    }
  }
}

TEST(LoaderErrors, SkippedSamplesAreListedOnceAndTheRestKeepTheirBytes) {
  Loader loader =
      Must(Loader::Create(FakeDataset(7, Failing({1, 3, 4, 5})),
                          {.batch_size = 3, .on_error = OnError::kSkip}));
  EXPECT_THAT(Events(loader), ElementsAre("[0,2]", "[6]"));
  Loader sound = Must(Loader::Create(FakeDataset(7)));
  const std::vector<std::string> all = test::ValidRows(Pass(sound));
  EXPECT_THAT(test::ValidRows(Pass(loader)),
              ElementsAre(all[0], all[2], all[6]));
  const std::vector<BadSample> bad = loader.stats().bad_samples;
  ASSERT_EQ(bad.size(), 4u);
  EXPECT_EQ(bad[1].index, 3);
  EXPECT_EQ(bad[1].message, "file-3: cut off");
}

TEST(LoaderErrors, SubstitutesAreRepeatableAndNotValid) {
  std::vector<std::string> runs;
  for (const int threads : {1, 4}) {
    Loader loader = Must(Loader::Create(FakeDataset(6, Failing({0, 2, 3, 4})),
                                        {.transform = test::kAugment,
                                         .batch_size = 6,
                                         .threads = threads,
                                         .on_error = OnError::kReplace}));
    const Batch batch = Pass(loader).at(0);
    EXPECT_THAT(batch.valid.values<bool>(),
                ElementsAre(false, true, false, false, false, true));
    EXPECT_THAT(batch.indices.values<int64_t>(),
                testing::Each(testing::AnyOf(1, 5)));
    EXPECT_TRUE(test::SameBits(batch.labels, batch.indices));
    runs.push_back(test::BytesOf(batch.data));
  }
  EXPECT_EQ(runs[0], runs[1]);

  Loader hopeless =
      Must(Loader::Create(FakeDataset(2, Failing({0, 1})),
                          {.batch_size = 2, .on_error = OnError::kReplace}));
  EXPECT_THAT(
      Events(hopeless),
      ElementsAre(HasSubstr(
          "none of 2 samples could be read in place of this one: file-0")));
}

TEST(LoaderErrors, TooManyEndThePass) {
  Loader loader = Must(Loader::Create(
      FakeDataset(10, Failing({0, 2, 5, 7})),
      {.batch_size = 2, .on_error = OnError::kSkip, .max_errors = 2}));
  EXPECT_THAT(Events(loader),
              ElementsAre("[1]", "[3]",
                          "3 samples are bad, more than max_errors=2; the "
                          "last: file-5: cut off"));
}

TEST(LoaderErrors, UnequalShapesNameBothSamples) {
  const DatasetPtr dataset =
      FakeDataset(8, {.width = [](int64_t index) {
                    return index == 1 || index == 2 ? 9 : 8;
                  }});
  Loader loader =
      Must(Loader::Create(dataset, {.batch_size = 4, .threads = 4}));
  EXPECT_THAT(
      Events(loader),
      ElementsAre(
          testing::AllOf(
              HasSubstr(
                  "file-0 is float32 [3,6,8], but file-1 is float32 [3,6,9]"),
              HasSubstr("resize")),
          "[4,5,6,7]"));
  Loader cropping =
      Must(Loader::Create(dataset, {.transform = "random_crop(size=[6,9])"}));
  EXPECT_THAT(Events(cropping)[0], HasSubstr("file-0: random_crop: "));
}

TEST(LoaderErrors, ExceptionsAndFailedAllocationsBecomeErrors) {
  std::atomic<bool> broken = true;
  test::FakeOptions options;
  options.on_read = [&](int64_t index) {
    if (broken && index == 0) throw std::runtime_error("boom");
    if (broken && index == 1) throw std::bad_alloc();
    return absl::OkStatus();
  };
  options.width = [&](int64_t index) {
    return broken && index == 2 ? int64_t{1} << 50 : 8;
  };
  Loader loader = Must(
      Loader::Create(FakeDataset(4, options), {.on_error = OnError::kSkip}));
  EXPECT_THAT(Events(loader), ElementsAre("out of memory",
                                          HasSubstr("cannot allocate"), "[3]"));
  EXPECT_THAT(loader.stats().bad_samples.at(0).message, HasSubstr("boom"));
  broken = false;
  EXPECT_THAT(Events(loader), ElementsAre("[0]", "[1]", "[2]", "[3]"));
}

// Sample i is filled with i. The first has another shape, and no label.
class OddFirst final : public Dataset {
 public:
  OddFirst()
      : Dataset({.size = 4,
                 .fields = {{"data", Role::kArray, DType::kUInt8, {kVaries}},
                            {"label", Role::kArray, DType::kInt64}},
                 .dtype = DType::kUInt8,
                 .primary = 0}) {}

  absl::Status Read(int64_t index, SampleSlot& slot) const override {
    const int64_t size = index == 0 ? 5 : 3;
    ABSL_ASSIGN_OR_RETURN(std::byte * data,
                          slot.Allocate({DType::kUInt8, 1, {size}}));
    std::memset(data, static_cast<int>(index), size);
    if (index == 0) return DataLoss("no label");
    slot.field(1).SetInteger(index);
    return absl::OkStatus();
  }
};

TEST(BadSamples, OneWithoutALabelHasNoSayInTheShape) {
  Loader loader = Must(Loader::Create(
      std::make_shared<OddFirst>(),
      {.batch_size = 4, .threads = 1, .on_error = OnError::kSkip}));
  const Tensor data = test::Pass(loader).at(0).data;
  EXPECT_EQ(data.shape(), Shape({3, 3}));
  EXPECT_EQ(test::BytesOf(data), "\1\1\1\2\2\2\3\3\3");
}

}  // namespace
}  // namespace headrace
