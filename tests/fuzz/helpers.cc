#include "headrace/tests/fuzz/helpers.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

#include "absl/log/absl_check.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace::fuzz {
namespace {

struct ScratchFolder {
  ScratchFolder()
      : path(std::filesystem::temp_directory_path() / "headrace-fuzz-XXXXXX") {
    ABSL_CHECK(mkdtemp(path.data()) != nullptr);
    setenv("HEADRACE_CACHE", path.c_str(), 1);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path;
};

}  // namespace

std::string OnDisk(std::string_view input, std::string_view name) {
  static const ScratchFolder folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path))
    std::filesystem::remove_all(entry);
  std::string path = absl::StrCat(folder.path, "/", name);
  std::FILE* file = std::fopen(path.c_str(), "wb");
  ABSL_CHECK(file != nullptr &&
             (input.empty() ||
              std::fwrite(input.data(), input.size(), 1, file) == 1) &&
             std::fclose(file) == 0);
  return path;
}

void Touch(const Tensor& tensor) {
  CopyToRowMajor(tensor, std::vector<std::byte>(tensor.byte_size() + 1).data());
}

bool Touch(const absl::StatusOr<DatasetPtr>& opened) {
  if (!opened.ok()) return false;
  const Dataset& dataset = **opened;
  SampleSlot slot;
  for (int64_t index = 0; index < std::min<int64_t>(dataset.size(), 8);
       ++index) {
    if (!dataset.Load(index, slot).ok()) return false;
    const auto label = dataset.info().label;
    if (label && slot.entries()[*label].view.data != nullptr)
      Touch(slot.entries()[*label].view.AsTensor());
  }
  return true;
}

}  // namespace headrace::fuzz
