#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"
#include "headrace/core/random.h"
#include "headrace/kernels/scan/scan.h"

namespace headrace {
namespace {

// One block of a table, as the CSV reader sees it.
struct Block {
  Block() {
    RandomStream random(0);
    while (text.size() < 128 << 10) {
      const uint32_t begin = text.size();
      absl::StrAppendFormat(&text, "%.6f,", 10 * random.Normal());
      spans.push_back({begin, static_cast<uint32_t>(text.size() - 1)});
    }
  }

  std::string text;
  std::vector<TextSpan> spans;
};

template <class Body>
void Time(benchmark::State& state, const Block& block, Body body) {
  for (auto _ : state) {
    body();
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * block.text.size());
}

void BM_Copy(benchmark::State& state) {
  const Block block;
  std::string out = block.text;
  benchmark::DoNotOptimize(out.data());
  Time(state, block,
       [&] { std::memcpy(out.data(), block.text.data(), out.size()); });
}
BENCHMARK(BM_Copy);

void BM_FindBytes(benchmark::State& state) {
  const Block block;
  std::vector<uint32_t> out(block.text.size() + kFindBytesSlack);
  Time(state, block, [&] {
    FindBytes(block.text, {',', ',', '\r', '\n', '"'}, 0, out.data());
  });
}
BENCHMARK(BM_FindBytes);

void BM_ParseDecimals(benchmark::State& state) {
  const Block block;
  std::vector<double> out(block.spans.size());
  Time(state, block,
       [&] { ParseDecimals(block.text, block.spans, '.', out.data()); });
}
BENCHMARK(BM_ParseDecimals);

}  // namespace
}  // namespace headrace
