#include "headrace/datasets/download/catalog.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/str_join.h"
#include "headrace/core/fork.h"
#include "headrace/datasets/storage/cache_folder.h"

namespace headrace {
namespace {

std::vector<RemoteFile> IdxFiles(const char* train_images,
                                 const char* train_labels,
                                 const char* test_images,
                                 const char* test_labels) {
  return {{"train-images-idx3-ubyte.gz", train_images},
          {"train-labels-idx1-ubyte.gz", train_labels},
          {"t10k-images-idx3-ubyte.gz", test_images},
          {"t10k-labels-idx1-ubyte.gz", test_labels}};
}

std::vector<RemoteDataset> Published() {
  const std::vector<std::string> cifar = {
      "https://www.cs.toronto.edu/~kriz/",
      "https://dataset.bj.bcebos.com/cifar/"};
  return {
      {"mnist",
       IdxFiles(
           "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
           "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
           "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
           "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
       {"https://ossci-datasets.s3.amazonaws.com/mnist/",
        "https://dataset.bj.bcebos.com/mnist/",
        "http://yann.lecun.com/exdb/mnist/"},
       64 << 20},
      {"fashion_mnist",
       IdxFiles(
           "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
           "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
           "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
           "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"),
       {"http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        "https://dataset.bj.bcebos.com/fashion_mnist/"},
       64 << 20},
      {"kmnist",
       IdxFiles("bdb82020997e1d708af4cf47b453dcf7",
                "e144d726b3acfaa3e44228e80efcd344",
                "5c965bf0a639b31b8f53240b1b52f4d7",
                "7320c461ea6c1c855c0b718fb2a4b134"),
       {"http://codh.rois.ac.jp/kmnist/dataset/kmnist/"},
       64 << 20},
      {"emnist",
       {{"gzip.zip", "58c8d27c78d21e728a6bc7b3cc06412e"}},
       {"https://biometrics.nist.gov/cs_links/EMNIST/"},
       1 << 30},
      {"cifar10",
       {{"cifar-10-python.tar.gz", "c58f30108f718f92721af3b95e74349a"}},
       cifar,
       170498071},
      {"cifar100",
       {{"cifar-100-python.tar.gz", "eb9058c3a382ffc7106e4002c42a8d85"}},
       cifar,
       169001437},
      {"uci_housing",
       {{"housing.data", "d4accdce7a25600298819f8e28e8d593"}},
       {"http://paddlemodels.bj.bcebos.com/uci_housing/"},
       1 << 20},
  };
}

}  // namespace

const Registry<RemoteDataset>& RemoteDatasets() {
  return internal::MakeOnce(
      [] { return Registry<RemoteDataset>("dataset", Published()); });
}

absl::StatusOr<std::string> CachedFolder(const RemoteDataset& dataset) {
  ABSL_ASSIGN_OR_RETURN(const std::filesystem::path cache, CacheFolder());
  return (cache / dataset.name).string();
}

absl::StatusOr<std::string> FindInCache(const RemoteDataset& dataset) {
  ABSL_ASSIGN_OR_RETURN(std::string folder, CachedFolder(dataset));
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       entry != end; entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) return folder;
  }
  return absl::NotFoundError(absl::StrCat(
      dataset.name, " is not in the cache. Run `headrace download ",
      dataset.name, "`, or pass download=True in Python, or ",
      ManualSteps(dataset, folder)));
}

std::string ManualSteps(const RemoteDataset& dataset, std::string_view folder) {
  const auto name = [](std::string* out, const RemoteFile& file) {
    *out += file.name;
  };
  return absl::StrCat(
      "put ", absl::StrJoin(dataset.files, ", ", name),
      dataset.mirrors.empty() ? "" : " (from " + dataset.mirrors[0] + ")",
      " in ", Printable(folder));
}

}  // namespace headrace
