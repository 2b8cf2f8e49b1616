#include "headrace/kernels/normalize/normalize.h"

#include <cmath>

#include "headrace/core/arena.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/tests/reference/image.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;
using test::SameBits;

HEADRACE_SIMD_SUITE(NormalizeTest);

TEST_P(NormalizeTest, KeepsSpecialValues) {
  const Tensor x = test::Make<float>(
      {1, 1, 6}, {NAN, INFINITY, -INFINITY, -0.0f, 1e-44f, 3e38f});
  EXPECT_TRUE(SameBits(
      Must(Normalize(x, {.mean = {0},
                         .std = {0.5},
                         .scale = 1,
                         .layout = ImageLayout::kCHW})),
      test::Make<float>(
          {1, 1, 6}, {NAN, INFINITY, -INFINITY, -0.0f, 2 * 1e-44f, INFINITY})));
}

TEST_P(NormalizeTest, BatchesAreChannelsFirstAtAnyThreadCount) {
  const internal::ThreadLimitForTest limit(5);
  const Tensor images = test::Noise(DType::kUInt8, {3, 301, 211, 3});
  const NormalizeParams params = {.mean = {0.485, 0.456, 0.406},
                                  .std = {0.229, 0.224, 0.225}};
  for (const int threads : {1, 5}) {
    ASSERT_OK(SetNumThreads(threads));
    const Tensor out = Must(Normalize(images, params));
    ASSERT_EQ(out.shape(), (Shape{3, 3, 301, 211}));
    for (int i = 0; i < 3; ++i) {
      EXPECT_TRUE(
          SameBits(out.Row(i), reference::Normalize<float>(
                                   reference::Permute(images.Row(i), {2, 0, 1}),
                                   1, 255, params.mean, params.std)));
    }
    EXPECT_TRUE(SameBits(Must(Normalize(images.Row(1), params)), out.Row(1)));
    const Tensor into = test::Noise(DType::kFloat32, out.shape());
    ASSERT_OK(NormalizeInto(reference::Permute(images, {0, 3, 1, 2}),
                            {params.mean, params.std, 255, ImageLayout::kNCHW},
                            into));
    EXPECT_TRUE(SameBits(into, out));
  }
}

TEST(Normalize, NamesWhatIsWrong) {
  const Tensor x = test::Noise(DType::kUInt8, {2, 4, 5, 3});
  EXPECT_ERROR(Normalize(x, {{0, 0}, {1}}), kInvalidArgument,
               "normalize: mean has 2 values", "3 channels");
  EXPECT_ERROR(Normalize(x, {{0}, {1, 0, 1}}), kInvalidArgument, "std",
               "not zero");
  EXPECT_ERROR(Normalize(x, {{0}, {1e-60}}), kInvalidArgument, "std",
               "float32");
  EXPECT_ERROR(Normalize(x, {{0}, {1}, 0}), kInvalidArgument, "scale");
  EXPECT_ERROR(Normalize(x.Row(0), {{0}, {1}}), kInvalidArgument, "layout NHWC",
               "[4,5,3]");
  EXPECT_ERROR(Normalize(x, {.mean = {0}, .std = {1}, .dtype = DType::kInt8}),
               kInvalidArgument, "int8");
  EXPECT_ERROR(NormalizeInto(x, {{0}, {1}}, x), kInvalidArgument,
               "float32 [2,3,4,5]");
  EXPECT_EQ(Must(Normalize(x.Slice(0, 0, 0), {{0}, {1}})).shape(),
            (Shape{0, 3, 4, 5}));
}

}  // namespace
}  // namespace headrace
