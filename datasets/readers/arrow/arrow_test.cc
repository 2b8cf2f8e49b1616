// Arrays laid out by hand. tools/python/tests has those of real libraries.

#include "headrace/datasets/readers/arrow/arrow.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace headrace {
namespace {

using testing::HasSubstr;

// A table of one column, of lists of int16, which counts how often it is
// released.
struct Lists {
  ArrowArrayStream Stream() {
    return {[](ArrowArrayStream* stream, ArrowSchema* out) {
              Lists& self = *static_cast<Lists*>(stream->private_data);
              *out = {"+s", "",           nullptr, 0,
                      1,    self.schemas, nullptr, [](ArrowSchema*) {}};
              return 0;
            },
            [](ArrowArrayStream* stream, ArrowArray* out) {
              Lists& self = *static_cast<Lists*>(stream->private_data);
              *out = {self.list.length, 0,           0,       1,       1,
                      self.no_buffers,  self.arrays, nullptr, nullptr, &self};
              if (!std::exchange(self.is_given, true))
                out->release = [](ArrowArray* batch) {
                  ++static_cast<Lists*>(batch->private_data)->releases;
                };
              return 0;
            },
            nullptr,
            [](ArrowArrayStream* stream) {
              ++static_cast<Lists*>(stream->private_data)->releases;
            },
            this};
  }

  std::vector<int32_t> offsets = {0, 2, 5, 9, 1, 3};
  std::vector<int16_t> numbers = {10, 11, 12, 13, 14};
  const void* no_buffers[1] = {};
  const void* list_buffers[2] = {nullptr, offsets.data()};
  const void* item_buffers[2] = {nullptr, numbers.data()};
  ArrowSchema item_schema = {"s", "item"},
              list_schema = {"+l", "x", nullptr, 0, 1, schemas + 1};
  ArrowSchema* schemas[2] = {&list_schema, &item_schema};
  ArrowArray item = {5, 0, 0, 2, 0, item_buffers},
             list = {5, 0, 0, 2, 1, list_buffers, arrays + 1};
  ArrowArray* arrays[2] = {&list, &item};
  bool is_given = false;
  int releases = 0;
};

TEST(ArrowTest, BadOffsetsAreBadSamplesAndAllIsReleasedOnce) {
  Lists lists;
  ArrowArrayStream stream = lists.Stream();
  {
    const DatasetPtr dataset = OpenArrow(&stream).value();
    EXPECT_EQ(lists.releases, 1);
    SampleSlot slot;
    for (const int64_t index : {0, 1, 4})
      EXPECT_TRUE(dataset->Load(index, slot).ok());
    EXPECT_EQ(slot.spec().size(), 2);
    for (const int64_t index : {2, 3})
      EXPECT_THAT(dataset->Load(index, slot).message(),
                  HasSubstr("'x': its offsets lead outside"));
  }
  EXPECT_EQ(lists.releases, 2);
  EXPECT_THAT(OpenArrow(&stream).status().message(), HasSubstr("used up"));
}

TEST(ArrowTest, AFailureReleasesAllToo) {
  Lists lists;
  ArrowArrayStream stream = lists.Stream();
  EXPECT_THAT(OpenArrow(&stream, {.columns = {{"y"}}}).status().message(),
              HasSubstr("no 'y', only 'x'"));
  EXPECT_EQ(lists.releases, 2);
}

}  // namespace
}  // namespace headrace
