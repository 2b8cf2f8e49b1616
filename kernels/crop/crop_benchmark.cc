#include <cstring>

#include "benchmark/benchmark.h"
#include "headrace/kernels/crop/crop.h"
#include "headrace/tests/reference/image.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

void Crop(benchmark::State& state, bool interleaved, bool flip, int64_t shift,
          Border border) {
  const int64_t side = state.range(0);
  Tensor image =
      interleaved ? reference::Permute(
                        test::Noise(DType::kUInt8, {side, side, 3}), {2, 0, 1})
                  : test::Noise(DType::kUInt8, {3, side, side});
  if (flip) image = reference::Flip(image, 2);
  const StridedImage source = reference::AsImage(image);
  const Tensor out = test::Noise(DType::kUInt8, {3, side, side});
  for (auto _ : state) {
    CropImage(source, {shift, -shift, side, side, border}, out.mutable_data());
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * out.byte_size());
}

void PlainCopy(benchmark::State& state) {
  const Tensor in =
      test::Noise(DType::kUInt8, {3, state.range(0), state.range(0)});
  const Tensor out = test::Noise(DType::kUInt8, in.shape());
  for (auto _ : state) {
    std::memcpy(out.mutable_data(), in.data(), in.byte_size());
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * out.byte_size());
}

BENCHMARK(PlainCopy)->Arg(32)->Arg(224);
BENCHMARK_CAPTURE(Crop, flip, false, true, 0, Border::kConstant)
    ->Arg(32)
    ->Arg(224);
BENCHMARK_CAPTURE(Crop, hwc_to_chw, true, false, 0, Border::kConstant)
    ->Arg(32)
    ->Arg(224);
BENCHMARK_CAPTURE(Crop, constant, false, false, 3, Border::kConstant)
    ->Arg(32)
    ->Arg(224);
BENCHMARK_CAPTURE(Crop, reflect_and_flip, false, true, 3, Border::kReflect)
    ->Arg(32)
    ->Arg(224);

}  // namespace
}  // namespace headrace
