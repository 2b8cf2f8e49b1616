// Datasets that misbehave on request, and short ways to read a loader.

#ifndef HEADRACE_TESTS_SUPPORT_LOADING_H_
#define HEADRACE_TESTS_SUPPORT_LOADING_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "headrace/datasets/loader/loader.h"

namespace headrace::test {

struct FakeOptions {
  // Called on each read, or on each fetch under `fetches`. It may fail, throw
  // or wait.
  std::function<absl::Status(int64_t index)> on_read;
  bool fetches = false;
  std::function<int64_t(int64_t index)> width;  // 20 if empty.
  int64_t file_bytes = 0;  // What each fetch claims to hold.
};

// Noise images of [3,6,width] that are made on demand, so `size` may be huge.
// Sample i is named "file-i", and its label is i % 10.
DatasetPtr FakeDataset(int64_t size, FakeOptions options = {});

// Fails with kDataLoss for these.
FakeOptions Failing(std::vector<int64_t> bad);

// Random enough to show any change of key.
inline constexpr char kAugment[] =
    "random_crop(size=[6,20], padding=4, padding_mode=reflect) | "
    "random_horizontal_flip() | to_tensor() | "
    "normalize(mean=[0.4,0.5,0.6], std=0.25)";

// One pass. An error fails the test.
std::vector<Batch> Pass(Loader& loader);

// The index of each valid row.
std::vector<int64_t> ValidIndices(const std::vector<Batch>& batches);

// Each valid row's index, label and data, as bytes.
std::vector<std::string> ValidRows(const std::vector<Batch>& batches);

std::vector<int64_t> Iota(int64_t count);
std::vector<int64_t> Sorted(std::vector<int64_t> values);

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_LOADING_H_
