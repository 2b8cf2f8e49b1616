// One thread. BM_Read is the baseline: one pass over as many bytes.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "benchmark/benchmark.h"
#include "headrace/core/random.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/percentile/percentile.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using enum DType;

constexpr int64_t kLong = 10'000'000;

void Time(benchmark::State& state, const Tensor& x,
          const PercentileParams& params,
          decltype(Percentile)* run = Percentile) {
  const SerialScope serial;
  for (auto _ : state) benchmark::DoNotOptimize(run(x, params).value());
  state.SetItemsProcessed(state.iterations() * x.size());
}

void BM_Read(benchmark::State& state) {
  const std::vector<char> bytes(4 * kLong, 1);
  for (auto _ : state)
    benchmark::DoNotOptimize(std::memchr(bytes.data(), 0, bytes.size()));
}
BENCHMARK(BM_Read);

void BM_Random(benchmark::State& state, DType dtype, const Shape& shape,
               const PercentileParams& params) {
  Time(state, test::Noise(dtype, shape), params);
}
BENCHMARK_CAPTURE(BM_Random, median, kFloat32, {kLong}, {.q = 50});
BENCHMARK_CAPTURE(BM_Random, five, kFloat32, {kLong},
                  {.q = {1, 25, 50, 75, 99}});
BENCHMARK_CAPTURE(BM_Random, columns, kFloat32, {1000, 10000},
                  {.q = 50, .axis = 0});
BENCHMARK_CAPTURE(BM_Random, rows, kFloat32, {100000, 64},
                  {.q = 50, .axis = 1});
BENCHMARK_CAPTURE(BM_Random, channels, kUInt8, {2160, 3840, 3},
                  {.q = {2, 98}, .axis = {0, 1}});
BENCHMARK_CAPTURE(BM_Random, float64, kFloat64, {kLong}, {.q = 50});
BENCHMARK_CAPTURE(BM_Random, tiny, kFloat32, {10}, {.q = 50});

void BM_NanRows(benchmark::State& state) {
  const Tensor x = test::Noise(kFloat32, {10000, 64});
  RandomStream random(0);
  for (float& value : x.mutable_values<float>()) {
    if (random.Chance(0.05)) value = NAN;
  }
  Time(state, x, {.q = 50, .axis = 1}, NanPercentile);
}
BENCHMARK(BM_NanRows);

// Constant, two-valued, periodic and sorted.
void BM_Period(benchmark::State& state) {
  const Tensor x = test::Noise(kFloat32, {kLong});
  int64_t i = 0;
  for (float& value : x.mutable_values<float>())
    value = static_cast<float>(i++ % state.range(0));
  Time(state, x, {.q = 50});
}
BENCHMARK(BM_Period)->Arg(1)->Arg(2)->Arg(1024)->Arg(kLong);

// Shows where one algorithm should give way to the next.
void BM_Length(benchmark::State& state, DType dtype, int axis) {
  Shape shape(2, (1 << 22) / state.range(0));
  shape[axis] = state.range(0);
  Time(state, test::Noise(dtype, shape), {.q = 50, .axis = axis});
}
BENCHMARK_CAPTURE(BM_Length, float32_rows, kFloat32, 1)
    ->RangeMultiplier(4)
    ->Range(4, 1 << 20);
BENCHMARK_CAPTURE(BM_Length, float32_columns, kFloat32, 0)
    ->RangeMultiplier(4)
    ->Range(4, 1 << 20);
BENCHMARK_CAPTURE(BM_Length, float64_rows, kFloat64, 1)
    ->RangeMultiplier(4)
    ->Range(4, 1 << 20);
BENCHMARK_CAPTURE(BM_Length, uint8_rows, kUInt8, 1)
    ->RangeMultiplier(4)
    ->Range(4, 1 << 20);

}  // namespace
}  // namespace headrace
