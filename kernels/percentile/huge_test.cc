// More than 2^32 elements in a slice, and more than 2^31 bytes in memory.

#include <cstdint>
#include <cstring>

#include "gtest/gtest.h"
#include "headrace/kernels/percentile/percentile.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Make;
using test::Must;
using test::SameBits;

TEST(HugePercentileTest, Bytes) {
  constexpr int64_t kSize = (int64_t{1} << 31) + 1001;
  const Tensor x = Must(Tensor::Allocate(DType::kUInt8, {kSize}));
  std::memset(x.mutable_data(), 5, kSize);
  x.mutable_data()[kSize - 1] = std::byte{200};
  EXPECT_TRUE(
      SameBits(Must(Percentile(x.View({3, kSize}, {0, 1}), {.q = {50, 100}})),
               Make<double>({2}, {5, 200})));
}

TEST(HugePercentileTest, Floats) {
  // Each whole number below 2^20, repeated 4,200 times.
  const Tensor row = Must(Tensor::Allocate(DType::kFloat32, {1 << 20}));
  for (int i = 0; i < 1 << 20; ++i)
    row.mutable_values<float>()[i] = static_cast<float>(i);
  EXPECT_TRUE(SameBits(
      Must(Percentile(row.View({4200, 1 << 20}, {0, 4}), {.q = {50, 100}})),
      Make<double>({2}, {524287.5, 1048575})));
}

}  // namespace
}  // namespace headrace
