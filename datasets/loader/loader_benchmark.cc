// The loader on small images, and at the scale of a large run. Set
// HEADRACE_PHOTOS to an image folder for the rows on photos.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <thread>

#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"
#include "headrace/core/arena.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/readers/source.h"
#include "headrace/datasets/subsets.h"
#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

constexpr char kGrey[] = "to_tensor() | normalize(mean=0.286, std=0.353)";
constexpr char kColour[] =
    "to_tensor() | normalize(mean=[0.485,0.456,0.406], "
    "std=[0.229,0.224,0.225])";
constexpr char kCifar[] =
    "random_crop(size=32, padding=4, padding_mode=reflect) | "
    "random_horizontal_flip() | ";
constexpr char kPhoto[] =
    "random_resized_crop(size=224) | random_horizontal_flip() | ";

DatasetPtr NoiseImages(Dims shape) {
  return MakeArrayDataset(test::Noise(DType::kUInt8, shape),
                          test::Noise(DType::kUInt8, {shape[0]}))
      .value();
}

double CpuSeconds(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) +
         1e-9 * static_cast<double>(now.tv_nsec);
}

double ResidentMegabytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return static_cast<double>(pages * getpagesize()) / 1e6;
}

int64_t Entries(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

// `serial_share` is the caller's part of all CPU time. Its inverse estimates
// the core count at which handing batches out would limit the pipeline.
void Epochs(benchmark::State& state, const DatasetPtr& dataset,
            const std::string& transform, int64_t batch_size) {
  Loader loader = Loader::Create(dataset, {.transform = transform,
                                           .batch_size = batch_size,
                                           .shuffle = true,
                                           .threads = state.range(0)})
                      .value();
  const double caller = CpuSeconds(CLOCK_THREAD_CPUTIME_ID);
  const double all = CpuSeconds(CLOCK_PROCESS_CPUTIME_ID);
  for (auto _ : state) {
    for (const absl::StatusOr<Batch>& batch : loader) ABSL_CHECK_OK(batch);
  }
  state.counters["serial_share"] =
      (CpuSeconds(CLOCK_THREAD_CPUTIME_ID) - caller) /
      (CpuSeconds(CLOCK_PROCESS_CPUTIME_ID) - all);
  state.SetItemsProcessed(state.iterations() * dataset->size());
}

void FashionSized(benchmark::State& state) {
  static const DatasetPtr images = NoiseImages({60'000, 1, 28, 28});
  Epochs(state, images, kGrey, 256);
}

void CifarSized(benchmark::State& state) {
  static const DatasetPtr images = NoiseImages({50'000, 3, 32, 32});
  Epochs(state, images, absl::StrCat(kCifar, kColour), 256);
}

// Wraps another dataset, and makes it as slow as network storage.
class Delayed final : public Dataset {
 public:
  Delayed(DatasetPtr inner, std::chrono::milliseconds delay)
      : Dataset(inner->info()), inner_(std::move(inner)), delay_(delay) {}

  absl::StatusOr<Fetched> Fetch(int64_t index) const override {
    std::this_thread::sleep_for(delay_);
    return inner_->Fetch(index);
  }
  absl::Status Read(int64_t index, SampleSlot& slot) const override {
    return inner_->Read(index, slot);
  }

 private:
  const DatasetPtr inner_;
  const std::chrono::milliseconds delay_;
};

// The folder, repeated to about 2,000 files. Null if there is none.
DatasetPtr OpenPhotos(benchmark::State& state) {
  const char* folder = std::getenv("HEADRACE_PHOTOS");
  if (folder == nullptr) {
    state.SkipWithMessage("HEADRACE_PHOTOS is not set");
    return nullptr;
  }
  const DatasetPtr photos = OpenSource(absl::StrCat("folder:", folder)).value();
  return Concatenate(
             std::vector(std::max<int64_t>(2000 / photos->size(), 1), photos))
      .value();
}

void Photos(benchmark::State& state) {
  if (const DatasetPtr photos = OpenPhotos(state)) {
    Epochs(state,
           std::make_shared<Delayed>(photos,
                                     std::chrono::milliseconds(state.range(1))),
           absl::StrCat(kPhoto, kColour), 64);
  }
}

// Each sample sleeps, so that a few cores can show whether many threads are
// kept busy. `busy` is the share of the threads' time that they spend in
// samples.
void Sleepers(benchmark::State& state) {
  class Sleepy final : public Dataset {
   public:
    explicit Sleepy(DatasetPtr inner)
        : Dataset(inner->info()), inner_(std::move(inner)) {}

    absl::Status Read(int64_t index, SampleSlot& slot) const override {
      const auto start = std::chrono::steady_clock::now();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      slept += std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                             start)
                   .count();
      return inner_->Read(index, slot);
    }

    mutable std::atomic<double> slept = 0;

   private:
    const DatasetPtr inner_;
  };
  const internal::ThreadLimitForTest more_than_cores(
      static_cast<int>(state.range(0)));
  const auto dataset = std::make_shared<Sleepy>(NoiseImages({20'000, 1, 8, 8}));
  Epochs(state, dataset, "", state.range(1));
  state.counters["busy"] = {
      dataset->slept / static_cast<double>(state.range(0)),
      benchmark::Counter::kIsRate};
}

// The time from creating a loader to its first batch, on the last of 1,024
// ranks.
void BillionSamples(benchmark::State& state, bool resume) {
  const DatasetPtr dataset = test::FakeDataset(state.range(0));
  const LoaderOptions options = {.transform = test::kAugment,
                                 .batch_size = 256,
                                 .shuffle = true,
                                 .rank = 1023,
                                 .world_size = 1024};
  Loader first = Loader::Create(dataset, options).value();
  ABSL_CHECK_OK(first.Next());
  const std::string saved = first.SaveState();
  for (auto _ : state) {
    Loader loader = Loader::Create(dataset, options).value();
    if (resume) ABSL_CHECK_OK(loader.LoadState(saved));
    ABSL_CHECK_OK(loader.Next());
  }
  state.counters["resident_mb"] = ResidentMegabytes();
}

// Runs one long-lived loader for ten minutes, and on each turn also starts a
// new one and drops it in mid-epoch. Once a minute it prints the figures that
// must not grow. Run it with --benchmark_filter=Soak.
void Soak(benchmark::State& state) {
  const DatasetPtr photos = OpenPhotos(state);
  if (photos == nullptr) return;
  const DatasetPtr small = NoiseImages({5000, 3, 32, 32});
  Loader lasting =
      Loader::Create(photos, {.transform = absl::StrCat(kPhoto, kColour),
                              .batch_size = 32,
                              .shuffle = true})
          .value();
  int64_t turns = 0;
  for (auto _ : state) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    for (; std::chrono::steady_clock::now() < end; ++turns) {
      if (!lasting.Next().value()) ABSL_CHECK_OK(lasting.StartPass());
      Loader brief =
          Loader::Create(small, {.transform = absl::StrCat(kCifar, kColour),
                                 .batch_size = 256,
                                 .shuffle = true})
              .value();
      ABSL_CHECK_OK(brief.Next());
    }
    absl::FPrintF(stderr, "%d turns: %.1f MB, %d threads, %d descriptors\n",
                  turns, ResidentMegabytes(), Entries("/proc/self/task"),
                  Entries("/proc/self/fd"));
  }
}

BENCHMARK(FashionSized)
    ->ArgName("threads")
    ->Arg(1)
    ->Arg(2)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(CifarSized)
    ->ArgName("threads")
    ->Arg(1)
    ->Arg(2)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(Sleepers)
    ->ArgNames({"threads", "batch"})
    ->ArgsProduct({{64}, {4, 16, 256}})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(Photos)
    ->ArgNames({"threads", "delay_ms"})
    ->Args({2, 0})
    ->Args({2, 5})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(BillionSamples, first_batch, false)
    ->Arg(1'000'000)
    ->Arg(1'000'000'000)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(BillionSamples, resume, true)
    ->Arg(1'000'000)
    ->Arg(1'000'000'000)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(Soak)->Iterations(10)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace headrace
