#include "headrace/tests/digests/digests.h"

#include <cmath>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "headrace/core/digest.h"
#include "headrace/core/random.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/codecs/image/png_writer.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/kernels/blur/blur.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/color/color.h"
#include "headrace/kernels/color/mix.h"
#include "headrace/kernels/color/stretch.h"
#include "headrace/kernels/color/tone.h"
#include "headrace/kernels/crop/crop.h"
#include "headrace/kernels/normalize/normalize.h"
#include "headrace/kernels/pad/pad.h"
#include "headrace/kernels/percentile/percentile.h"
#include "headrace/kernels/resize/resize.h"
#include "headrace/kernels/scan/scan.h"
#include "headrace/kernels/transpose/transpose.h"
#include "headrace/kernels/warp/warp.h"
#include "headrace/tests/support/images.h"

namespace headrace::test {
namespace {

using enum DType;

constexpr DType kRealDTypes[] = {kUInt8,   kInt8,     kInt16,   kUInt16,
                                 kInt32,   kUInt32,   kInt64,   kUInt64,
                                 kFloat16, kBFloat16, kFloat32, kFloat64};

// CPUs differ in the sign and payload of a NaN that they make.
template <class T>
void UnifyNans(absl::Span<T> values) {
  for (T& value : values) {
    if constexpr (IsComplex(kDTypeOf<T>)) {
      UnifyNans(absl::Span<typename T::value_type>(
          reinterpret_cast<typename T::value_type*>(&value), 2));
    } else if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value)) value = NAN;
    } else if constexpr (IsFloat(kDTypeOf<T>)) {
      if (std::isnan(value.ToFloat())) value = T::From(NAN);
    }
  }
}

// One kernel's inputs and results. Its draws do not depend on other kernels.
class Trial {
 public:
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_.Below(high - low + 1));
  }
  template <class Options>
  auto Pick(const Options& options) {
    return options[random_.Below(std::size(options))];
  }

  // Any bits at all.
  Tensor Bits(DType dtype, Dims shape) {
    Tensor x = Tensor::Allocate(dtype, shape).value();
    for (int64_t i = 0; i < x.byte_size(); ++i)
      x.mutable_data()[i] =
          static_cast<std::byte>(random_.Bits() & (dtype == kBool ? 1 : 255));
    return x;
  }

  // Floats are finite and not zero, but for a share of NaN.
  Tensor Numbers(DType dtype, Dims shape, double nan_share = 0) {
    if (!IsFloat(dtype) && !IsComplex(dtype)) return Bits(dtype, shape);
    const Tensor x = Tensor::Allocate(kFloat64, shape).value();
    for (double& value : x.mutable_values<double>()) {
      value = random_.Uniform(0.01, 300);
      value *= random_.Chance(nan_share) ? NAN : random_.Chance(0.5) ? 1 : -1;
    }
    return Cast(x, {dtype}).value();
  }

  void Add(const absl::StatusOr<Tensor>& result) {
    const Tensor& x = result.value();
    VisitDType(x.dtype(),
               [&]<class T>(T) { UnifyNans(x.mutable_values<T>()); });
    digest_.Add(x.data(), x.byte_size());
  }

  uint64_t digest() const { return digest_.value(); }

 private:
  RandomStream random_{0};
  Digest digest_;
};

void Casts(Trial& trial) {
  for (const DTypeInfo& from : kDTypes) {
    for (const Tensor& x :
         {trial.Bits(from.value, {4099}), trial.Numbers(from.value, {261}),
          trial.Bits(from.value, {7})}) {
      for (const DTypeInfo& to : kDTypes) trial.Add(Cast(x, {to.value}));
    }
  }
}

void Transposes(Trial& trial) {
  for (int round = 0; round < 300; ++round) {
    const DType dtype = trial.Pick(kDTypes).value;
    const Tensor x = trial.Bits(
        dtype,
        {trial.Between(1, 40), trial.Between(1, 70), trial.Between(1, 5)});
    const Tensor planes = Transpose(x, {.axes = {{2, 0, 1}}}).value();
    trial.Add(Transpose(planes, {.axes = {{1, 2, 0}}}));
    trial.Add(Transpose(planes, {.axes = {{0, 2, 1}}}));
    trial.Add(planes);
    Strides strides = x.strides();
    const int64_t axis = trial.Between(1, 2),
                  step = std::exchange(strides[axis], -strides[axis]);
    trial.Add(Cast(x.View(x.shape(), strides, (x.shape()[axis] - 1) * step),
                   {dtype}));
  }
  trial.Add(Transpose(trial.Bits(kInt32, {1301, 1299})));
}

void Pads(Trial& trial) {
  for (int round = 0; round < 600; ++round) {
    const DType dtype = trial.Pick(kDTypes).value;
    const Tensor x = trial.Numbers(
        dtype,
        {trial.Between(1, 24), trial.Between(1, 150), trial.Between(1, 3)},
        round % 4 == 0 ? 0.002 : 0);
    PadParams params = {.pad_width = {{trial.Between(0, 2), 1},
                                      {trial.Between(0, 40), 3},
                                      {0, trial.Between(0, 3) / 3}},
                        .mode = trial.Pick(kEnumNames<PadMode>).value};
    if (params.mode == PadMode::kSymmetric)
      params.reflect_type = ReflectType::kOdd;
    trial.Add(Pad(x, params));
  }
}

void Percentiles(Trial& trial) {
  for (const DType dtype : kRealDTypes) {
    for (const Shape& shape :
         {Shape{1, 200'003}, Shape{5, 3001}, Shape{70, 130}, Shape{131, 64},
          Shape{300, 7}, Shape{9001, 3}}) {
      const Tensor x = trial.Numbers(dtype, shape),
                   holed = trial.Numbers(dtype, shape, 0.05);
      for (int axis = shape[0] == 1 ? 1 : 0; axis < 2; ++axis) {
        const PercentileParams params = {
            .q = {0.0, 2.5, 50.0, 99.0},
            .axis = axis,
            .method = trial.Pick(kEnumNames<PercentileMethod>).value};
        trial.Add(Percentile(x, params));
        trial.Add(NanPercentile(holed, params));
        trial.Add(Median(holed, {.axis = axis}));
      }
    }
  }
}

void Normalizations(Trial& trial) {
  constexpr DType kFloats[] = {kFloat32, kFloat32, kFloat64, kFloat16,
                               kBFloat16};
  for (int round = 0; round < 150; ++round) {
    const DType dtype = round % 2 == 0 ? kUInt8 : trial.Pick(kRealDTypes);
    const Tensor x = trial.Numbers(
        dtype, {2, trial.Between(1, 60), trial.Between(1, 150), 3});
    trial.Add(Normalize(x, {.mean = {0.485, 0.456, 0.406},
                            .std = {0.229, 0.224, 0.225},
                            .dtype = trial.Pick(kFloats)}));
  }
  trial.Add(Normalize(trial.Bits(kUInt8, {24, 224, 224, 3}),
                      {.mean = {0.5}, .std = {0.3}}));
}

void Crops(Trial& trial) {
  for (int round = 0; round < 400; ++round) {
    const DType dtype = round % 2 == 0 ? kUInt8 : trial.Pick(kRealDTypes);
    const Tensor x = trial.Numbers(
        dtype,
        {trial.Between(1, 9), trial.Between(1, 150), trial.Between(1, 4)});
    const Dims shape = x.shape(), strides = x.strides();
    const bool flip = trial.Between(0, 1) == 1;
    const StridedImage image = {
        x.data() + (flip ? (shape[1] - 1) * strides[1] : 0),
        x.element_size(),
        shape[2],
        shape[0],
        shape[1],
        strides[2],
        strides[0],
        flip ? -strides[1] : strides[1]};
    const Window window = {trial.Between(-3, 3), trial.Between(-9, 9),
                           trial.Between(1, 9), trial.Between(1, 150),
                           trial.Pick(kEnumNames<Border>).value};
    const Tensor out =
        Tensor::Allocate(dtype, {image.channels, window.height, window.width})
            .value();
    CropImage(image, window, out.mutable_data());
    trial.Add(out);
  }
}

void Resizes(Trial& trial) {
  for (int round = 0; round < 150; ++round) {
    const Tensor x = trial.Bits(
        kUInt8,
        {trial.Between(1, 90), trial.Between(1, 200), trial.Between(1, 4)});
    trial.Add(
        Resize(x, {.size = {trial.Between(1, 70), trial.Between(1, 150)},
                   .interpolation = trial.Pick(kEnumNames<Interpolation>).value,
                   .alpha = x.shape()[2] % 2 == 0}));
  }
}

void OtherResizes(Trial& trial) {
  constexpr Interpolation kFilters[] = {Interpolation::kNearest,
                                        Interpolation::kBilinear,
                                        Interpolation::kBicubic};
  for (int round = 0; round < 100; ++round) {
    const Tensor x =
        trial.Bits(kUInt8, {trial.Between(1, 90), trial.Between(1, 200), 3});
    trial.Add(Resize(x, {.size = {trial.Between(1, 70), trial.Between(1, 150)},
                         .interpolation = trial.Pick(kFilters),
                         .arithmetic = round % 3 == 0 ? Arithmetic::kPillow13
                                                      : Arithmetic::kTorch}));
  }
}

void DeepImages(Trial& trial) {
  constexpr Interpolation kFilters[] = {Interpolation::kNearest,
                                        Interpolation::kBilinear,
                                        Interpolation::kBicubic};
  for (int round = 0; round < 60; ++round) {
    const Tensor x =
        trial.Numbers(round % 2 == 0 ? kUInt16 : kFloat32,
                      {trial.Between(1, 60), trial.Between(1, 90), 3});
    trial.Add(Resize(x, {.size = {trial.Between(1, 70), trial.Between(1, 70)},
                         .interpolation = trial.Pick(kFilters)}));
    const Tensor wide = trial.Numbers(kFloat64, {trial.Between(1, 70)}, 0.1);
    Stretch(-100, 200, wide.size(), wide.mutable_values<double>().data());
    trial.Add(wide);
  }
}

void Colors(Trial& trial) {
  for (int round = 0; round < 40; ++round) {
    const int64_t pixels = trial.Between(1, 3000);
    const Tensor x = trial.Bits(kUInt8, {3, pixels}),
                 out = trial.Bits(kUInt8, {3, pixels});
    const ColorPlanes image = {x.values<uint8_t>().data(), 3, pixels};
    uint8_t* const result = out.mutable_values<uint8_t>().data();
    ToGrayscale(image, result);
    trial.Add(out);
    for (const uint8_t base : {uint8_t{0}, MeanLuma(image)}) {
      ScaleAbout(base, image, static_cast<double>(trial.Between(0, 199)) / 100,
                 result);
      trial.Add(out);
    }
    for (const auto adjust : {AdjustSaturation, AdjustHue}) {
      adjust(image,
             static_cast<double>(trial.Between(0, 199)) /
                 (adjust == AdjustHue ? 400 : 100),
             result);
      trial.Add(out);
    }
  }
  for (const DType dtype : {kFloat16, kBFloat16, kFloat32, kFloat64}) {
    const Tensor values = trial.Numbers(dtype, {1001}),
                 other = trial.Numbers(dtype, {1001});
    MixInto(dtype, values.mutable_data(), other.data(), 0.3, values.size());
    trial.Add(values);
  }
}

// `run(in, size, scratch, out)` is called on planes of many sizes.
template <class Run>
void OnPlanes(Trial& trial, const Run& run) {
  const Tensor scratch = Tensor::Allocate(kUInt8, {1 << 16}).value();
  for (int round = 0; round < 40; ++round) {
    const PlaneSize size = {trial.Between(1, 40), trial.Between(1, 150)};
    const Tensor x = trial.Bits(kUInt8, {size.height, size.width}),
                 out = trial.Bits(kUInt8, x.shape());
    run(x.values<uint8_t>().data(), size, scratch.mutable_data(),
        out.mutable_values<uint8_t>().data());
    trial.Add(out);
  }
}

void Tones(Trial& trial) {
  const auto by_threshold = [](const uint8_t* in, int64_t count, uint8_t* out) {
    MapByThreshold({99, 180, true, 0xfc}, in, count, out);
  };
  for (const auto map : {StretchContrast, EqualizeHistogram, +by_threshold}) {
    OnPlanes(trial,
             [&](const uint8_t* in, PlaneSize size, std::byte*, uint8_t* out) {
               map(in, size.height * size.width, out);
             });
  }
}

void Blurs(Trial& trial) {
  OnPlanes(trial, [](const uint8_t* in, PlaneSize size, std::byte*,
                     uint8_t* out) { Smooth(in, size, out); });
  OnPlanes(trial, [](auto... arguments) {
    GaussianBlur({23, 1.9}, {5, 0.4}).Run(arguments...);
  });
  OnPlanes(trial, [](const uint8_t* in, PlaneSize size, std::byte* scratch,
                     uint8_t* out) {
    BlurByBoxes(in, size, 0.7, 3.3, reinterpret_cast<uint8_t*>(scratch), out);
  });
}

void Warps(Trial& trial) {
  for (const Interpolation interpolation :
       {Interpolation::kNearest, Interpolation::kBilinear,
        Interpolation::kBicubic}) {
    OnPlanes(trial, [&](const uint8_t* in, PlaneSize size, std::byte* scratch,
                        uint8_t* out) {
      const double tilt = static_cast<double>(trial.Between(-1, 1)) / 333;
      const WarpPlan plan = {{0.93, 0.21, -3.3, -0.17, 1.04, 6.1, tilt},
                             tilt != 0,
                             size.height,
                             size.width,
                             interpolation};
      const auto* const bytes = reinterpret_cast<const std::byte*>(in);
      plan.Run({bytes, 1, 1, size.height, size.width, 0, size.width, 1}, bytes,
               scratch, reinterpret_cast<std::byte*>(out));
    });
  }
}

void Scans(Trial& trial) {
  std::string text(kDecimalsLead, ' ');
  for (int number = 0; number < 5000; ++number) {
    text += trial.Between(0, 3) == 0 ? ",-" : ",";
    const int64_t digits = trial.Between(1, 21), point = trial.Between(0, 24);
    for (int64_t i = 0; i < digits; ++i) {
      if (i == point) text += '.';
      text += static_cast<char>(trial.Between('0', '9'));
    }
    if (trial.Between(0, 7) == 0) text += "e-05";
  }
  std::vector<uint32_t> commas(text.size() + kFindBytesSlack);
  commas.resize(FindBytes(text, {',', ',', ',', ',', ','}, 0, commas.data()));
  std::vector<TextSpan> spans;
  for (size_t i = 1; i < commas.size(); ++i)
    spans.push_back({commas[i - 1] + 1, commas[i]});
  const Tensor values = trial.Bits(kFloat64, {std::ssize(spans)});
  ParseDecimals(text, spans, '.', values.mutable_values<double>().data());
  trial.Add(values);
}

void Jpegs(Trial& trial) {
  for (int round = 0; round < 48; ++round) {
    const Tensor scene = trial.Bits(
        kUInt8,
        {trial.Between(1, 70), trial.Between(1, 150), round % 4 == 3 ? 1 : 3});
    const std::string file =
        EncodeJpeg(scene, {.quality = static_cast<int>(trial.Between(30, 98)),
                           .across = round % 4 == 1 || round % 4 == 2 ? 2 : 1,
                           .down = round % 4 == 2 ? 2 : 1,
                           .restart_interval = round % 3});
    trial.Add(DecodeImage(file));
    trial.Add(DecodeImage(file, {.draft = trial.Between(1, 20)}));
  }
}

// From files of each fast path, through a recipe and a loader. The second epoch
// takes entry points.
void MainJob(Trial& trial) {
  std::vector<std::string> files;
  for (int i = 0; i < 12; ++i) {
    const Tensor scene =
        trial.Bits(kUInt8, {trial.Between(30, 90), trial.Between(30, 120), 3});
    files.push_back(i % 4 == 3
                        ? EncodePng(scene).value()
                        : EncodeJpeg(scene, {.across = 1 + i % 2,
                                             .down = 1 + i % 2,
                                             .progressive = i % 3 == 0}));
  }
  std::vector<Tensor> bytes;
  for (const std::string& file : files)
    bytes.push_back(
        Tensor::Wrap(file.data(), kUInt8, {std::ssize(file)}).value());
  const DatasetPtr dataset =
      MakeFieldDataset(
          {{"image", ImageSource(FilesInMemory(bytes).value()).value()}})
          .value();
  Loader loader =
      Loader::Create(
          dataset,
          {.transform = "random_resized_crop(size=40, interpolation=bicubic) | "
                        "random_horizontal_flip() | "
                        "rand_augment() | color_jitter(brightness=0.4, "
                        "hue=0.1) | to_tensor() | "
                        "normalize(mean=0.45, std=0.22) | "
                        "random_erasing(value='random')",
           .batch_size = 5,
           .shuffle = true,
           .threads = 2})
          .value();
  for (int epoch = 0; epoch < 4; ++epoch) {
    for (const absl::StatusOr<Batch>& batch : loader)
      trial.Add(batch.value().data);
  }
}

}  // namespace

std::string KernelDigests() {
  constexpr std::pair<std::string_view, void (*)(Trial&)> kKernels[] = {
      {"blur", Blurs},
      {"cast", Casts},
      {"color", Colors},
      {"crop", Crops},
      {"deep images", DeepImages},
      {"jpeg", Jpegs},
      {"main job", MainJob},
      {"normalize", Normalizations},
      {"pad", Pads},
      {"percentile", Percentiles},
      {"resize", Resizes},
      {"resize, other arithmetics", OtherResizes},
      {"scan", Scans},
      {"tone", Tones},
      {"transpose", Transposes},
      {"warp", Warps}};
  std::string lines;
  for (const auto& [name, run] : kKernels) {
    Trial trial;
    run(trial);
    absl::StrAppendFormat(&lines, "%016x %s\n", trial.digest(), name);
  }
  return lines;
}

}  // namespace headrace::test
