#include "headrace/kernels/crop/crop.h"

#include "headrace/core/random.h"
#include "headrace/tests/reference/image.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Guard;

HEADRACE_SIMD_SUITE(CropTest);

Tensor Cropped(const Tensor& image, const Window& window,
               Guard side = Guard::kAfter) {
  Tensor out = test::Guarded(
      test::Noise(image.dtype(),
                  {image.shape()[0], window.height, window.width}),
      side);
  CropImage(reference::AsImage(image), window, out.mutable_data());
  return out;
}

TEST_P(CropTest, BordersAreNumPys) {
  const Tensor row = test::Make<uint8_t>({1, 1, 3}, {1, 2, 3});
  const auto padded = [&](Border border) {
    return test::BytesOf(Cropped(row, {0, -4, 1, 11, border}));
  };
  EXPECT_EQ(padded(Border::kConstant),
            std::string("\0\0\0\0\1\2\3\0\0\0\0", 11));
  EXPECT_EQ(padded(Border::kEdge), "\1\1\1\1\1\2\3\3\3\3\3");
  EXPECT_EQ(padded(Border::kReflect), "\1\2\3\2\1\2\3\2\1\2\3");
  EXPECT_EQ(padded(Border::kSymmetric), "\3\3\2\1\1\2\3\3\2\1\1");
}

TEST_P(CropTest, MatchesTheReferenceAtAnyLayoutAndWindow) {
  constexpr DType kSizes[] = {DType::kUInt8,     DType::kUInt8,  DType::kUInt8,
                              DType::kUInt16,    DType::kUInt32, DType::kUInt64,
                              DType::kComplex128};
  RandomStream random(1);
  const auto between = [&](int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random.Below(high - low + 1));
  };
  for (int trial = 0; trial < 2500; ++trial) {
    const DType dtype = kSizes[random.Below(std::size(kSizes))];
    const int64_t channels = between(1, 5);
    const int64_t height = between(1, trial % 50 == 0 ? 70 : 4);
    const int64_t width = between(1, 70);
    const Guard side = random.Chance(0.5) ? Guard::kBefore : Guard::kAfter;
    const bool interleaved = random.Chance(0.5);
    Tensor image =
        test::Guarded(test::Noise(dtype,
                                  interleaved ? Shape{height, width, channels}
                                              : Shape{channels, height, width},
                                  trial),
                      side, trial % 4 == 0 ? 1 : 0);
    if (interleaved) image = reference::Permute(image, {2, 0, 1});
    for (int axis = 0; axis < 3; ++axis) {
      if (random.Chance(0.3)) image = reference::Flip(image, axis);
    }
    const Tensor fill = test::Noise(dtype, {channels}, trial + 1);
    const Window window = {between(-3, height),
                           between(-40, width),
                           between(1, height + 4),
                           between(1, 100),
                           static_cast<Border>(random.Below(4)),
                           random.Chance(0.5) ? fill.data() : nullptr};
    ASSERT_TRUE(test::SameBits(Cropped(image, window, side),
                               reference::Crop(image, window)))
        << "trial " << trial;
  }
}

TEST_P(CropTest, SeparatesManyInterleavedChannels) {
  for (const DType dtype : {DType::kUInt8, DType::kUInt16, DType::kUInt32,
                            DType::kUInt64, DType::kComplex128}) {
    const Tensor image = reference::Permute(
        test::Guarded(test::Noise(dtype, {9, 37, 13})), {2, 0, 1});
    for (const Tensor& view : {image, reference::Flip(image, 2)}) {
      for (const Window& window :
           {Window{0, 0, 9, 37}, Window{2, 3, 5, 31}, Window{1, 1, 9, 37}}) {
        EXPECT_TRUE(test::SameBits(Cropped(view, window),
                                   reference::Crop(view, window)));
      }
    }
  }
}

TEST_P(CropTest, TakesBroadcastAndEmptyImages) {
  const Tensor one = test::Guarded(test::Make<uint8_t>({1, 1, 1}, {7}));
  for (const Tensor& image :
       {one.View({2, 3, 40}, {0, 0, 0}), one.View({2, 0, 40}, {0, 40, 1}),
        one.View({2, 3, 0}, {0, 0, 1})}) {
    const Window window = {-1, -2, 5, 50};
    EXPECT_TRUE(
        test::SameBits(Cropped(image, window), reference::Crop(image, window)));
  }
}

}  // namespace
}  // namespace headrace
