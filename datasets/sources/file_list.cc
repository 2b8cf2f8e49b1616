#include "headrace/datasets/sources/file_list.h"

#include <utility>

#include "headrace/core/digest.h"

namespace headrace {
namespace {

class MemoryFiles final : public FileList {
 public:
  explicit MemoryFiles(std::vector<Tensor> files) : files_(std::move(files)) {}

  int64_t size() const override { return std::ssize(files_); }
  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    return files_[index];
  }
  bool waits() const override { return false; }
  std::string Origin(int64_t /*index*/) const override { return ""; }
  uint64_t Fingerprint() const override {
    Digest digest;
    for (const Tensor& file : files_) digest.Add(file.size());
    return digest.value();
  }

 private:
  const std::vector<Tensor> files_;
};

}  // namespace

std::string FileList::Name(int64_t index) const {
  const std::string origin = Origin(index);
  return origin.empty() ? absl::StrCat("sample ", index) : Printable(origin);
}

absl::StatusOr<FileListPtr> FilesInMemory(std::vector<Tensor> files) {
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].dtype() != DType::kUInt8 || files[i].rank() != 1 ||
        !files[i].is_contiguous()) {
      return InvalidArgument("file ", i, " is ", Describe(files[i]),
                             ", not contiguous bytes");
    }
  }
  return std::make_shared<MemoryFiles>(std::move(files));
}

}  // namespace headrace
