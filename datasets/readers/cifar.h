// CIFAR-10 and CIFAR-100, from the Python or the binary version. Samples are
// images of [3,32,32] with values 0 to 255, held as bytes, and labels are
// int64. Pickles are parsed, never executed.
//
// `path` is the archive, a folder that holds it or its files or has them a few
// levels below, or one of the files. CIFAR-10's batches come in order 1 to 5.
// If CIFAR-100's file of class names is missing, the names are "0", "1" and so
// on.

#ifndef HEADRACE_DATASETS_READERS_CIFAR_H_
#define HEADRACE_DATASETS_READERS_CIFAR_H_

#include <optional>
#include <string>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/reader.h"

namespace headrace {

struct Cifar10Options {
  std::optional<Split> mode;
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    DeclareMode(list, mode);
    DeclareDType(list, dtype);
  }
};

enum class CifarLabels { kFine, kCoarse };

constexpr auto EnumNames(CifarLabels) {
  return std::to_array<EnumName<CifarLabels>>(
      {{CifarLabels::kFine, "fine"}, {CifarLabels::kCoarse, "coarse"}});
}

struct Cifar100Options {
  std::optional<Split> mode;
  CifarLabels labels = CifarLabels::kFine;
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    DeclareMode(list, mode);
    list.Optional("labels", labels,
                  "The 100 fine classes, or their 20 groups.");
    DeclareDType(list, dtype);
  }
};

absl::StatusOr<DatasetPtr> OpenCifar10(const std::string& path,
                                       const Cifar10Options& options = {});
absl::StatusOr<DatasetPtr> OpenCifar100(const std::string& path,
                                        const Cifar100Options& options = {});

Reader Cifar10Reader();
Reader Cifar100Reader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_CIFAR_H_
