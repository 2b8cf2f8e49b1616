// One thread. A cast to the same dtype is the baseline: a plain copy.

#include "benchmark/benchmark.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using enum DType;

void BM_Cast(benchmark::State& state, DType from, DType to) {
  const SerialScope serial;
  const Tensor x = test::Noise(from, {state.range(0)});
  for (auto _ : state) benchmark::DoNotOptimize(Cast(x, {to}).value());
  state.SetItemsProcessed(state.iterations() * x.size());
}

// One sample, which stays in cache, and an array that does not.
void Sizes(benchmark::Benchmark* cases) { cases->Arg(3072)->Arg(10'000'000); }

BENCHMARK_CAPTURE(BM_Cast, copy, kFloat32, kFloat32)->Apply(Sizes);
BENCHMARK_CAPTURE(BM_Cast, to_float16, kFloat32, kFloat16)->Apply(Sizes);
BENCHMARK_CAPTURE(BM_Cast, to_bfloat16, kFloat32, kBFloat16)->Apply(Sizes);
BENCHMARK_CAPTURE(BM_Cast, to_bytes, kFloat32, kUInt8)->Apply(Sizes);
BENCHMARK_CAPTURE(BM_Cast, from_bytes, kUInt8, kFloat32)->Apply(Sizes);
BENCHMARK_CAPTURE(BM_Cast, two_steps, kUInt8, kFloat16)->Apply(Sizes);

}  // namespace
}  // namespace headrace
