// Decodes the JPEGs in the folder that HEADRACE_PHOTOS names, or else made-up
// ones.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/tests/support/images.h"

namespace headrace {
namespace {

std::vector<std::string> LoadPhotos() {
  constexpr size_t kMost = 250;
  std::vector<std::string> files;
  if (const char* folder = std::getenv("HEADRACE_PHOTOS")) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() == ".jpg" && files.size() < kMost)
        files.emplace_back(AsText(ReadFile(entry.path()).value()));
    }
  }
  const bool made_up = files.empty();
  for (int i = 0; made_up && i < 8; ++i)
    files.push_back(test::EncodeJpeg(test::Scene(375, 500, 3, i),
                                     {.across = 1 + i % 2, .down = 1 + i % 2}));
  return files;
}

template <class Decode>
void ForEachPhoto(benchmark::State& state, const Decode& decode) {
  static const std::vector<std::string> files = LoadPhotos();
  for (auto _ : state) {
    for (const std::string& file : files) decode(file);
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(files));
}

void WholeByLibjpeg(benchmark::State& state) {
  ForEachPhoto(state, [](const std::string& file) {
    benchmark::DoNotOptimize(test::DecodeWithLibjpeg(file));
  });
}
BENCHMARK(WholeByLibjpeg);

// The middle of each photo, with this percentage of each side.
void Middle(benchmark::State& state) {
  Scratch scratch;
  ForEachPhoto(state, [&](const std::string& file) {
    const EncodedImage image = OpenImage(file).value();
    const int64_t height = image.spec.height() * state.range(0) / 100,
                  width = image.spec.width() * state.range(0) / 100;
    scratch.Reset();
    benchmark::DoNotOptimize(
        image.pixels
            ->Decode({(image.spec.height() - height) / 2,
                      (image.spec.width() - width) / 2, height, width},
                     scratch)
            .value());
  });
}
BENCHMARK(Middle)->Arg(100)->Arg(65)->Arg(10);

}  // namespace
}  // namespace headrace
