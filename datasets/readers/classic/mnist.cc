#include "headrace/datasets/readers/mnist.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/codecs/idx/idx.h"
#include "headrace/datasets/readers/classic/labelled_images.h"
#include "headrace/datasets/readers/discovery/locate.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

std::vector<std::string> Layout(std::string_view prefix) {
  return {absl::StrCat(prefix, "-images-idx3-ubyte"),
          absl::StrCat(prefix, "-labels-idx1-ubyte")};
}

// The other split's files are listed too, so that the path may name a file of
// either split.
FileQuery Query(std::string_view kind, std::string_view prefix,
                std::string_view other_prefix) {
  return {kind, {Layout(prefix)}, Layout(other_prefix)};
}

// In place and a few images at a time, because the largest set is 550 MB.
absl::StatusOr<Tensor> TransposeEach(const Tensor& images) {
  constexpr int64_t kBytesAtOnce = 256 << 10;
  const Shape& shape = images.shape();
  const Strides& strides = images.strides();
  const int64_t step = std::max<int64_t>(kBytesAtOnce / strides[0], 1);
  ABSL_ASSIGN_OR_RETURN(
      const Tensor spare,
      Tensor::Allocate(images.dtype(), {step, shape[1], shape[2]}));
  for (int64_t first = 0; first < shape[0]; first += step) {
    const int64_t count = std::min(step, shape[0] - first);
    std::byte* place = images.mutable_data() + first * strides[0];
    std::copy_n(place, count * strides[0], spare.mutable_data());
    CopyToRowMajor(spare.View({count, shape[2], shape[1]},
                              {strides[0], strides[2], strides[1]}),
                   place);
  }
  return images.View({shape[0], shape[2], shape[1]},
                     {strides[0], shape[1] * strides[2], strides[2]});
}

absl::StatusOr<DatasetPtr> ReadPair(const FoundFiles& found, DatasetInfo info,
                                    bool transpose) {
  const StoredFile &image_file = found.needed[0], &label_file = found.needed[1];
  ABSL_ASSIGN_OR_RETURN(Tensor images, ReadIdx(image_file));
  if (images.rank() != 3 || images.shape()[1] == 0 || images.shape()[2] == 0) {
    return DataLoss(image_file.name(),
                    ": expected images, of shape [N,H,W], found ",
                    Describe(images));
  }
  ABSL_ASSIGN_OR_RETURN(Tensor labels, ReadIdx(label_file));
  ABSL_ASSIGN_OR_RETURN(
      labels, CheckedLabels(labels, label_file.name(), images.shape()[0],
                            image_file.name(), std::ssize(info.classes)));
  if (transpose) {
    ABSL_ASSIGN_OR_RETURN(images, TransposeEach(images));
  }
  const Shape shape = {images.shape()[0], 1, images.shape()[1],
                       images.shape()[2]};
  info.details = {{"images", image_file.name()}, {"labels", label_file.name()}};
  return MakeArrayDataset(
      images.View(shape, RowMajorStrides(shape, images.element_size())),
      std::move(labels), std::move(info));
}

absl::StatusOr<DatasetPtr> OpenKin(std::string_view kind,
                                   std::vector<std::string> classes,
                                   const std::string& path,
                                   const MnistOptions& options) {
  const Split split = ChooseSplit(options.mode, path);
  FileQuery query = split == Split::kTrain ? Query(kind, "train", "t10k")
                                           : Query(kind, "t10k", "train");
  if (split == Split::kTest) query.layouts.push_back(Layout("test"));
  ABSL_ASSIGN_OR_RETURN(const FoundFiles found, FindFiles(path, query));
  return ReadPair(found, InfoOf(kind, split, options.dtype, std::move(classes)),
                  /*transpose=*/false);
}

std::vector<std::string> EmnistClasses(EmnistSplit set) {
  constexpr std::string_view kDigits = "0123456789",
                             kUpper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
                             kLower = "abcdefghijklmnopqrstuvwxyz";
  constexpr std::string_view kUnlikeTheirCapitals = "abdefghnqrt";
  std::vector<std::string> classes;
  std::string letters(kDigits);
  if (set == EmnistSplit::kByClass) absl::StrAppend(&letters, kUpper, kLower);
  if (set == EmnistSplit::kByMerge || set == EmnistSplit::kBalanced)
    absl::StrAppend(&letters, kUpper, kUnlikeTheirCapitals);
  if (set == EmnistSplit::kLetters) {
    classes.emplace_back("N/A");  // This set's labels start at 1.
    letters = kLower;
  }
  for (const char letter : letters) classes.emplace_back(1, letter);
  return classes;
}

std::string EmnistPrefix(std::string_view set, Split split) {
  return absl::StrCat("emnist-", set, "-", NameOf(split));
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenMnist(const std::string& path,
                                     const MnistOptions& options) {
  return OpenKin("mnist", NumberedClasses(10), path, options);
}

absl::StatusOr<DatasetPtr> OpenFashionMnist(const std::string& path,
                                            const MnistOptions& options) {
  return OpenKin("fashion_mnist",
                 {"T-shirt/top", "Trouser", "Pullover", "Dress", "Coat",
                  "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"},
                 path, options);
}

absl::StatusOr<DatasetPtr> OpenKmnist(const std::string& path,
                                      const MnistOptions& options) {
  return OpenKin("kmnist",
                 {"o", "ki", "su", "tsu", "na", "ha", "ma", "ya", "re", "wo"},
                 path, options);
}

absl::StatusOr<DatasetPtr> OpenEmnist(const std::string& path,
                                      const EmnistOptions& options) {
  const Split split = ChooseSplit(options.mode, path);
  const std::string key =
      NameKey(std::filesystem::path(path).filename().string());
  std::optional<EmnistSplit> chosen = options.split;
  for (const auto& [set, name] : kEnumNames<EmnistSplit>) {
    if (!chosen && key.starts_with(absl::StrCat("emnist-", name, "-t")))
      chosen = set;
  }
  FileQuery query{"emnist"};
  for (const auto& [set, name] : kEnumNames<EmnistSplit>) {
    if (chosen.value_or(set) == set)
      query.layouts.push_back(Layout(EmnistPrefix(name, split)));
    for (const Split any : {Split::kTrain, Split::kTest})
      std::ranges::move(Layout(EmnistPrefix(name, any)),
                        std::back_inserter(query.siblings));
  }
  ABSL_ASSIGN_OR_RETURN(const FoundFiles found, FindFiles(path, query));

  if (!chosen) {
    std::vector<std::string_view> present;
    for (const auto& [set, name] : kEnumNames<EmnistSplit>) {
      if (!found.by_key.contains(Layout(EmnistPrefix(name, split))[0]))
        continue;
      present.push_back(name);
      chosen = set;
    }
    if (present.size() > 1)
      return InvalidArgument(
          Printable(path),
          ": it holds several sets of EMNIST; choose with split=",
          absl::StrJoin(present, ", "));
  }
  return ReadPair(
      found, InfoOf("emnist", split, options.dtype, EmnistClasses(*chosen)),
      options.upright);
}

Reader MnistReader() {
  return MakeReader<MnistOptions, OpenMnist>(
      "mnist", "Handwritten digits, 28x28, from IDX files.");
}
Reader FashionMnistReader() {
  return MakeReader<MnistOptions, OpenFashionMnist>(
      "fashion_mnist", "Ten kinds of clothing, 28x28, from IDX files.");
}
Reader KmnistReader() {
  return MakeReader<MnistOptions, OpenKmnist>(
      "kmnist", "Ten cursive hiragana, 28x28, from IDX files.");
}
Reader EmnistReader() {
  return MakeReader<EmnistOptions, OpenEmnist>(
      "emnist", "Handwritten letters and digits, 28x28, from IDX files.");
}

}  // namespace headrace
