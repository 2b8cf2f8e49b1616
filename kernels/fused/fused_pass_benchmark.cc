#include "benchmark/benchmark.h"
#include "headrace/kernels/fused/fused_pass.h"
#include "headrace/tests/reference/image.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

// What the loader does for one augmented sample.
void FusedSample(benchmark::State& state, bool channels_last) {
  const int64_t side = state.range(0);
  const Tensor image =
      reference::Flip(test::Noise(DType::kUInt8, {3, side, side}), 2);
  const StridedImage source = reference::AsImage(image);
  const Tensor out = test::Noise(DType::kFloat32, image.shape());
  const ValueKernel values({.out = DType::kFloat32,
                            .computes = true,
                            .divisor = 255,
                            .mean = {0.49, 0.48, 0.45},
                            .std = {0.25, 0.24, 0.26}});
  for (auto _ : state) {
    RunFusedPass(source, {-3, 2, side, side, Border::kReflect}, values,
                 {out.mutable_data(), channels_last});
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * out.byte_size());
}

BENCHMARK_CAPTURE(FusedSample, planar, false)->Arg(32)->Arg(224);
BENCHMARK_CAPTURE(FusedSample, channels_last, true)->Arg(32)->Arg(224);

}  // namespace
}  // namespace headrace
