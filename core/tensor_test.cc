#include "headrace/core/tensor.h"

#include "absl/base/config.h"
#include "headrace/core/buffer_pool.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;

TEST(Tensor, IsRowMajorAndAligned) {
  for (const int64_t rows : {0, 1, 3, 100'000}) {
    const Tensor tensor = Must(Tensor::Allocate(DType::kInt16, {rows, 4, 5}));
    EXPECT_EQ(tensor.strides(), (Strides{40, 10, 2}));
    EXPECT_EQ(tensor.byte_size(), rows * 40);
    EXPECT_TRUE(tensor.is_contiguous());
    EXPECT_EQ(reinterpret_cast<uintptr_t>(tensor.data()) % 64, 0u);
  }
}

TEST(Tensor, ChecksSizesBeforeItAllocates) {
  EXPECT_ERROR(Tensor::Allocate(DType::kUInt8, {2, -1}), kInvalidArgument,
               "[2,-1]", "negative");
  EXPECT_ERROR(Tensor::Allocate(DType::kFloat64, {0, 1L << 31, 1L << 31}),
               kInvalidArgument, "overflows");
  EXPECT_ERROR(Tensor::Allocate(DType::kUInt8, Shape(65, 1)), kInvalidArgument,
               "rank 65");
  EXPECT_ERROR(Tensor::Allocate(DType::kUInt8, {1L << 60}), kResourceExhausted,
               "cannot allocate");
  EXPECT_ERROR(Tensor::FromValues<int32_t>({3}, {1, 2}), kInvalidArgument,
               "2 values");
}

TEST(Tensor, ViewsShareStorageAndKeepItAlive) {
  const Tensor column =
      test::Make<int32_t>({2, 3}, {1, 2, 3, 4, 5, 6}).Slice(1, 1, 1);
  EXPECT_FALSE(column.is_contiguous());
  EXPECT_TRUE(test::SameBits(column, test::Make<int32_t>({2, 1}, {2, 5})));
  EXPECT_EQ(column.Row(1).values<int32_t>()[0], 5);
}

TEST(Tensor, AnOutputMustFitAndStandApart) {
  const float constants[2] = {};
  const Tensor whole = test::Noise(DType::kFloat32, {4});
  const Tensor input = whole.Slice(0, 0, 2);
  const auto check = [&](const Tensor& out) {
    return CheckOutput(out, DType::kFloat32, {2}, input);
  };
  EXPECT_OK(check(whole.Slice(0, 2, 2)));
  EXPECT_ERROR(check(whole.Slice(0, 1, 2)), kInvalidArgument, "overlaps");
  EXPECT_ERROR(check(whole), kInvalidArgument, "float32 [4]");
  EXPECT_ERROR(check(whole.View({2}, {-4}, 12)), kInvalidArgument,
               "contiguous");
  EXPECT_ERROR(check(Must(Tensor::Wrap(constants, DType::kFloat32, {2}))),
               kInvalidArgument, "read-only");
}

TEST(BufferPool, ReusesOnlyWhatNobodyHoldsAndStaysBounded) {
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  GTEST_SKIP() << "ASan turns the pool off";
#endif
  constexpr int64_t kSize = 1 << 20;
  const int64_t limit = BufferPoolLimit();
  SetBufferPoolLimit(0);
  SetBufferPoolLimit(3 * kSize);
  Buffer first = Must(AllocateBuffer(kSize));
  const std::byte* address = first.get();
  Buffer holder = first;
  first.reset();
  EXPECT_EQ(BufferPoolIdleBytes(), 0);
  holder.reset();
  EXPECT_EQ(BufferPoolIdleBytes(), kSize);
  EXPECT_EQ(Must(AllocateBuffer(kSize - 100)).get(), address);

  std::vector<Buffer> many(10);
  for (Buffer& buffer : many) buffer = Must(AllocateBuffer(kSize));
  many.clear();
  EXPECT_EQ(BufferPoolIdleBytes(), 3 * kSize);
  SetBufferPoolLimit(limit);
}

}  // namespace
}  // namespace headrace
