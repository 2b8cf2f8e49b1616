// MNIST and the datasets that share its format, from IDX files. Samples are
// images of [1,28,28] with values 0 to 255, held as stored, and labels are
// int64.
//
// `path` is a folder that holds the files or has them a few levels below, a tar
// or zip archive, or one of the files. Each may be plain or compressed,
// whatever its name says. Only the chosen split's two files are read.

#ifndef HEADRACE_DATASETS_READERS_MNIST_H_
#define HEADRACE_DATASETS_READERS_MNIST_H_

#include <optional>
#include <string>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/reader.h"

namespace headrace {

struct MnistOptions {
  std::optional<Split> mode;
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    DeclareMode(list, mode);
    DeclareDType(list, dtype);
  }
};

absl::StatusOr<DatasetPtr> OpenMnist(const std::string& path,
                                     const MnistOptions& options = {});
absl::StatusOr<DatasetPtr> OpenFashionMnist(const std::string& path,
                                            const MnistOptions& options = {});
absl::StatusOr<DatasetPtr> OpenKmnist(const std::string& path,
                                      const MnistOptions& options = {});

enum class EmnistSplit {
  kByClass,
  kByMerge,
  kBalanced,
  kLetters,
  kDigits,
  kMnist
};

constexpr auto EnumNames(EmnistSplit) {
  using enum EmnistSplit;
  return std::to_array<EnumName<EmnistSplit>>({{kByClass, "byclass"},
                                               {kByMerge, "bymerge"},
                                               {kBalanced, "balanced"},
                                               {kLetters, "letters"},
                                               {kDigits, "digits"},
                                               {kMnist, "mnist"}});
}

struct EmnistOptions {
  std::optional<Split> mode;
  std::optional<EmnistSplit> split;
  bool upright = true;
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    DeclareMode(list, mode);
    list.Optional(
        "split", split,
        "Which of EMNIST's six sets. None means the only one that is there.");
    list.Optional("upright", upright,
                  "Turns the images upright. They are stored transposed, and "
                  "torchvision leaves them so.");
    DeclareDType(list, dtype);
  }
};

absl::StatusOr<DatasetPtr> OpenEmnist(const std::string& path,
                                      const EmnistOptions& options = {});

Reader MnistReader();
Reader FashionMnistReader();
Reader KmnistReader();
Reader EmnistReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_MNIST_H_
