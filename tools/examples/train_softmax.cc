// Trains a softmax classifier on Fashion-MNIST, from a folder of its IDX files.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/preview/preview.h"
#include "headrace/datasets/readers/mnist.h"
#include "headrace/kernels/simd/target.h"

namespace {

using headrace::Batch;
using headrace::Loader;

constexpr char kAugment[] =
    "random_crop(size=28, padding=1) | random_horizontal_flip(p=0.1)";
constexpr char kNormalize[] = "to_tensor() | normalize(mean=0.286, std=0.353)";
constexpr char kPreview[] = "fashion_mnist_preview.png";
constexpr int kEpochs = 4;
constexpr int kPixels = 28 * 28;
constexpr int kClasses = 10;

class Softmax {
 public:
  // One step of gradient descent for each sample. Returns how many it got
  // right.
  int Run(const Batch& batch, float rate) {
    int right = 0;
    const float* x = batch.data.values<float>().data();
    for (const int64_t label : batch.labels.values<int64_t>()) {
      Scores scores = bias_;
      for (int i = 0; i < kPixels; ++i) Add(scores, weights_[i], x[i]);
      const auto best =
          std::max_element(scores.begin(), scores.begin() + kClasses);
      right += best - scores.begin() == label;

      Scores error = {};
      float total = 0;
      for (int c = 0; c < kClasses; ++c)
        total += error[c] = std::exp(scores[c] - *best);
      error[label] -= total;
      Add(bias_, error, -rate / total);
      for (int i = 0; i < kPixels; ++i)
        Add(weights_[i], error, -rate / total * x[i]);
      x += kPixels;
    }
    return right;
  }

 private:
  using Scores = std::array<float, 12>;  // Padded to whole SIMD vectors.

  static void Add(Scores& sum, Scores terms, float factor) {
    for (size_t c = 0; c < sum.size(); ++c) sum[c] += terms[c] * factor;
  }

  std::vector<Scores> weights_ = std::vector<Scores>(kPixels);
  Scores bias_ = {};
};

// One pass over a loader is one epoch.
absl::StatusOr<double> Accuracy(Loader& loader, Softmax& model, float rate) {
  double right = 0;
  double seen = 0;
  for (const absl::StatusOr<Batch>& batch : loader) {
    ABSL_RETURN_IF_ERROR(batch.status());
    right += model.Run(*batch, rate);
    seen += static_cast<double>(batch->size());
  }
  return 100 * right / seen;
}

absl::Status Main(const std::string& folder) {
  ABSL_ASSIGN_OR_RETURN(const auto train, headrace::OpenFashionMnist(folder));
  ABSL_ASSIGN_OR_RETURN(
      const auto test,
      headrace::OpenFashionMnist(folder, {.mode = headrace::Split::kTest}));
  absl::PrintF(
      "Fashion-MNIST in %s\n  %d train and %d test images of %s\n  classes: "
      "%s\n",
      folder, train->size(), test->size(),
      headrace::Describe(train->info().dtype, train->info().sample_shape),
      absl::StrJoin(train->info().classes, ", "));
  if (train->info().sample_shape != headrace::Shape{1, 28, 28} ||
      test->info().sample_shape != train->info().sample_shape) {
    return absl::InvalidArgumentError("this model needs images of 28 by 28");
  }

  ABSL_ASSIGN_OR_RETURN(Loader batches,
                        Loader::Create(train, {.transform = absl::StrCat(
                                                   kAugment, " | ", kNormalize),
                                               .batch_size = 256,
                                               .shuffle = true}));
  ABSL_ASSIGN_OR_RETURN(
      Loader held_out,
      Loader::Create(test, {.transform = kNormalize, .batch_size = 256}));

  ABSL_ASSIGN_OR_RETURN(const std::optional<Batch> first, batches.Next());
  if (!first) return absl::InvalidArgumentError("there are no images");
  ABSL_RETURN_IF_ERROR(headrace::WritePreview(
      kPreview,
      {first->data.Slice(0, 0, std::min<int64_t>(first->size(), 100))}));
  absl::PrintF("preview: %s\nSIMD target: %s\n", kPreview,
               headrace::ActiveSimdTarget());

  const auto start = std::chrono::steady_clock::now();
  double samples = 0;
  while (samples < 500'000) {
    for (const absl::StatusOr<Batch>& batch : batches) {
      ABSL_RETURN_IF_ERROR(batch.status());
      samples += static_cast<double>(batch->size());
    }
  }
  const std::chrono::duration<double> took =
      std::chrono::steady_clock::now() - start;
  absl::PrintF("loader alone: %.0f samples per second on %d threads\n",
               samples / took.count(), *batches.options().threads);

  Softmax model;
  ABSL_RETURN_IF_ERROR(batches.SetEpoch(0));
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    ABSL_ASSIGN_OR_RETURN(
        const double accuracy,
        Accuracy(batches, model, 0.001f / static_cast<float>(1 << epoch)));
    absl::PrintF("epoch %d: train accuracy %.1f%%\n", epoch + 1, accuracy);
  }
  ABSL_ASSIGN_OR_RETURN(const double accuracy,
                        Accuracy(held_out, model, /*rate=*/0));
  absl::PrintF("test accuracy: %.1f%%\n", accuracy);
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 ? Main(argv[1])
                : absl::InvalidArgumentError("usage: train_softmax FOLDER");
  if (!status.ok()) absl::FPrintF(stderr, "%s\n", status.message());
  return status.ok() ? 0 : 1;
}
