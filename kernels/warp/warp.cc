#include "headrace/kernels/warp/warp.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "headrace/core/tensor.h"
#include "headrace/kernels/color/alpha.h"
#include "headrace/kernels/crop/crop.h"
#include "headrace/kernels/transpose/copy.h"
#include "headrace/kernels/warp/warp_rows.h"

namespace headrace {
namespace {

using internal::kWarpBorder;

constexpr int64_t kMostPacked = 4;  // The bytes that one gather takes.

// With room for a vector after it.
constexpr int64_t Padded(int64_t bytes) { return (bytes + 127) / 64 * 64; }

bool WeighsByAlpha(const WarpPlan& plan, const StridedImage& image) {
  return (image.channels == 2 || image.channels == 4) &&
         image.element_size == 1 && plan.alpha != false &&
         plan.interpolation != Interpolation::kNearest;
}

// Finds the pixel that each result shows, as y * width + x, or as the count of
// pixels if it shows none. Pillow has four ways to do that, which round
// differently.
class Picker {
 public:
  // `columns` is memory for a row of results.
  Picker(const WarpPlan& plan, const StridedImage& image, int32_t* columns)
      : plan_(plan),
        size_{static_cast<int32_t>(image.height),
              static_cast<int32_t>(image.width)},
        columns_(columns) {
    const auto& m = plan.matrix;
    if (plan.is_perspective) return;
    way_ = m[1] == 0 && m[3] == 0 ? Way::kByAxis
           : FitsFixedPoint()     ? Way::kFixed
                                  : Way::kRunning;
    x_ = m[2] + m[1] * 0.5 + m[0] * 0.5;
    y_ = m[5] + m[4] * 0.5 + m[3] * 0.5;
    double x = x_;
    for (int64_t i = 0; way_ == Way::kByAxis && i < plan.width; ++i, x += m[0])
      columns_[i] = Within(x, size_.width);
  }

  // Call it for each row in turn.
  void Row(const internal::WarpLoops& loops, int64_t y, int32_t* picks) {
    const auto& m = plan_.matrix;
    if (way_ == Way::kPerspective)
      return loops.pick_in_perspective(m.data(), size_, y, plan_.width, picks);
    if (way_ == Way::kFixed) {
      const auto start = [&](int at) {
        return static_cast<int32_t>(
            Fixed(m[at + 2] + m[at] * 0.5 + m[at + 1] * 0.5) +
            y * Fixed(m[at + 1]));
      };
      return loops.pick_fixed(
          {start(0), start(3), static_cast<int32_t>(Fixed(m[0])),
           static_cast<int32_t>(Fixed(m[3]))},
          size_, plan_.width, picks);
    }
    double across = x_, down = y_;
    for (int64_t i = 0; i < plan_.width; ++i, across += m[0], down += m[3]) {
      const int32_t column = way_ == Way::kByAxis ? columns_[i]
                                                  : Within(across, size_.width),
                    row = Within(down, size_.height);
      picks[i] = column < 0 || row < 0 ? size_.height * size_.width
                                       : row * size_.width + column;
    }
    x_ += m[1];
    y_ += m[4];
  }

 private:
  enum class Way { kPerspective, kByAxis, kFixed, kRunning };

  static int32_t Within(double at, int32_t size) {
    return at >= 0 && at < size ? static_cast<int32_t>(at) : -1;
  }
  static int64_t Fixed(double value) {
    return static_cast<int64_t>(std::floor(value * 65536 + 0.5));
  }

  bool FitsFixedPoint() const {
    const auto& m = plan_.matrix;
    for (const int64_t row : {int64_t{0}, plan_.height}) {
      for (const int64_t column : {int64_t{0}, plan_.width}) {
        const auto x = static_cast<double>(column),
                   y = static_cast<double>(row);
        if (std::abs(x * m[0] + y * m[1] + m[2]) >= 32768 ||
            std::abs(x * m[3] + y * m[4] + m[5]) >= 32768)
          return false;
      }
    }
    return true;
  }

  const WarpPlan& plan_;
  const internal::WarpSize size_;
  int32_t* const columns_;
  Way way_ = Way::kPerspective;
  double x_ = 0, y_ = 0;  // Running sums, at the start of the next row.
};

// Packs a few channels as pixels, with `fill` as one more, so that a result is
// one gather and needs no test.
void RunNearest(const WarpPlan& plan, const StridedImage& image,
                const std::byte* fill, std::byte* scratch, std::byte* out) {
  const internal::WarpLoops loops = internal::GetWarpLoops();
  const int64_t size = image.element_size, pixels = image.height * image.width;
  const int64_t row_bytes = plan.width * size,
                plane_bytes = plan.height * row_bytes;
  const int64_t picks_bytes = Padded(plan.width * int64_t{sizeof(int32_t)});
  auto* const picks = reinterpret_cast<int32_t*>(scratch);
  std::byte* const packed = scratch + 2 * picks_bytes;
  for (int64_t first = 0, count = 0; first < image.channels; first += count) {
    count = size == 1 ? std::min(kMostPacked, image.channels - first) : 1;
    CopyToRowMajor(
        Tensor::Wrap(image.data + first * image.channel_stride, DType::kUInt8,
                     {image.height, image.width, count * size},
                     {image.row_stride, image.column_stride,
                      size == 1 ? image.channel_stride : 1})
            .value(),
        packed);
    std::memcpy(packed + pixels * count * size, fill + first * size,
                count * size);
    Picker picker(plan, image,
                  reinterpret_cast<int32_t*>(scratch + picks_bytes));
    for (int64_t y = 0; y < plan.height; ++y) {
      picker.Row(loops, y, picks);
      std::byte* const row = out + first * plane_bytes + y * row_bytes;
      if (size == 1) {
        loops.gather(reinterpret_cast<const uint8_t*>(packed),
                     static_cast<int>(count), picks, plan.width,
                     reinterpret_cast<uint8_t*>(row), plane_bytes);
      }
      for (int64_t x = 0; size > 1 && x < plan.width; ++x)
        std::memcpy(row + x * size, packed + picks[x] * size, size);
    }
  }
}

void RunBlending(const WarpPlan& plan, const StridedImage& image,
                 const std::byte* fill, std::byte* scratch, std::byte* out) {
  const Window window = {-kWarpBorder, -kWarpBorder,
                         image.height + 2 * kWarpBorder,
                         image.width + 2 * kWarpBorder, Border::kEdge};
  CropImage(image, window, scratch);
  auto* const planes = reinterpret_cast<uint8_t*>(scratch);
  auto* const result = reinterpret_cast<uint8_t*>(out);
  const bool weighs = WeighsByAlpha(plan, image);
  if (weighs)
    MultiplyByAlpha(planes, image.channels, window.height * window.width);
  const internal::WarpLoops loops = internal::GetWarpLoops();
  (plan.interpolation == Interpolation::kBicubic ? loops.bicubic
                                                 : loops.bilinear)(
      {planes,
       image.channels,
       {static_cast<int32_t>(image.height), static_cast<int32_t>(image.width)},
       reinterpret_cast<const uint8_t*>(fill),
       plan.matrix.data(),
       plan.is_perspective,
       image.element_size},
      plan.height, plan.width, result);
  if (weighs)
    DivideByAlpha(result, image.channels, plan.height * plan.width,
                  /*channels_last=*/false);
}

}  // namespace

absl::Status WarpPlan::Check(const StridedImage& image) const {
  if (interpolation != Interpolation::kNearest &&
      interpolation != Interpolation::kBilinear &&
      interpolation != Interpolation::kBicubic)
    return InvalidArgument(
        "interpolation must be nearest, bilinear or bicubic, not ",
        NameOf(interpolation));
  if (!std::ranges::all_of(
          matrix, [](double value) { return std::abs(value) < 1e100; }))
    return InvalidArgument("the mapping of pixels is not finite");
  // A pixel's offset is an int32.
  constexpr int64_t kMostPixels = int64_t{1} << 28;
  for (const auto& [rows, columns] :
       {std::array{image.height, image.width}, {height, width}}) {
    if (rows < 1 || columns < 1 || rows > kMostPixels / columns)
      return InvalidArgument("needs 1 to ", kMostPixels, " pixels, not ", rows,
                             " by ", columns);
  }
  if (alpha == true && image.channels != 2 && image.channels != 4)
    return InvalidArgument("alpha=True needs 2 or 4 channels, not ",
                           image.channels);
  if (!alpha && WeighsByAlpha(*this, image))
    return internal::AlphaIsUnknown(image.channels);
  return absl::OkStatus();
}

int64_t WarpPlan::ScratchBytes(const StridedImage& image) const {
  if (interpolation != Interpolation::kNearest) {
    return Padded(image.channels * image.element_size *
                  (image.height + 2 * kWarpBorder) *
                  (image.width + 2 * kWarpBorder));
  }
  return 2 * Padded(width * int64_t{sizeof(int32_t)}) +
         Padded((image.height * image.width + 1) *
                std::max<int64_t>(image.element_size, kMostPacked));
}

void WarpPlan::Run(const StridedImage& image, const std::byte* fill,
                   std::byte* scratch, std::byte* out) const {
  (interpolation == Interpolation::kNearest ? RunNearest : RunBlending)(
      *this, image, fill, scratch, out);
}

}  // namespace headrace
