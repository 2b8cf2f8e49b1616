// Pad, and the operators beneath it, on more than 2^31 elements. Needs 7 GB.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "gtest/gtest.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/pad/pad.h"
#include "headrace/kernels/reshape/reshape.h"
#include "headrace/kernels/transpose/transpose.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

using test::Must;

constexpr int64_t kRows = 46'400, kColumns = 46'351, kCount = kRows * kColumns;
static_assert(kCount > int64_t{1} << 31);

// The period is prime, so an index that wraps finds another value.
constexpr int kPeriod = 251;
int ValueAt(int64_t row, int64_t column) {
  return static_cast<int>((row * kColumns + column) % kPeriod);
}

const Tensor& Input() {
  static const Tensor input = [] {
    const Tensor x = Must(Tensor::Allocate(DType::kUInt8, {kRows, kColumns}));
    uint8_t* values = x.mutable_values<uint8_t>().data();
    for (int i = 0; i < kPeriod; ++i) values[i] = i;
    for (int64_t done = kPeriod; done < kCount; done *= 2)
      std::memcpy(values + done, values, std::min(done, kCount - done));
    return x;
  }();
  return input;
}

// Checks every 97th row and 89th column, counting back from the last.
template <class T, class Expected>
void ExpectValues(const Tensor& x, Expected expected) {
  const int64_t rows = x.shape()[0], columns = x.shape()[1];
  const T* values = x.values<T>().data();
  for (int64_t row = rows - 1; row >= 0; row -= 97) {
    for (int64_t column = columns - 1; column >= 0; column -= 89)
      ASSERT_EQ(values[row * columns + column], expected(row, column))
          << row << "," << column;
  }
}

TEST(HugeTest, Transpose) {
  ExpectValues<uint8_t>(
      Must(Transpose(Input())),
      [](int64_t row, int64_t column) { return ValueAt(column, row); });
}

TEST(HugeTest, Cast) {
  ExpectValues<int16_t>(Must(Cast(Input(), {DType::kInt16})), ValueAt);
}

TEST(HugeTest, ReshapeCopiesOneLongRow) {
  const Tensor upside_down =
      Input().View({kRows, kColumns}, {-kColumns, 1}, kCount - kColumns);
  const Tensor flat = Must(Flatten(upside_down));
  ASSERT_EQ(flat.shape(), Shape{kCount});
  ExpectValues<uint8_t>(Must(Reshape(flat, {.shape = {-1, kColumns}})),
                        [](int64_t row, int64_t column) {
                          return ValueAt(kRows - 1 - row, column);
                        });
}

TEST(HugeTest, PadsBothAxes) {
  ExpectValues<uint8_t>(
      Must(Pad(Input(), {.pad_width = {0, 5}, .mode = PadMode::kWrap})),
      [](int64_t row, int64_t column) {
        return ValueAt(row % kRows, column % kColumns);
      });
}

TEST(HugeTest, PadsOneLongAxis) {
  const Tensor flat = Must(Flatten(Input()));
  const int last = ValueAt(kRows - 1, kColumns - 1);
  for (const auto& [mode, expected] : {std::pair{PadMode::kSymmetric, last},
                                       {PadMode::kMaximum, 250},
                                       {PadMode::kMean, 125},
                                       {PadMode::kMedian, 125}}) {
    const Tensor padded = Must(Pad(flat, {.pad_width = 1, .mode = mode}));
    EXPECT_EQ(padded.values<uint8_t>()[kCount], last);
    EXPECT_EQ(padded.values<uint8_t>()[kCount + 1], expected) << NameOf(mode);
  }
}

}  // namespace
}  // namespace headrace
