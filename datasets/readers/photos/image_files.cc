#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/readers/photos/name_list.h"
#include "headrace/datasets/readers/photos/photo_dataset.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

using internal::NameList;

class ImageFiles final : public internal::PhotoDataset {
 public:
  ImageFiles(std::string root, NameList names, DatasetPtr labels,
             const PhotoOptions& options, uint64_t fingerprint)
      : PhotoDataset(labels->info(), options, fingerprint),
        root_(std::move(root)),
        names_(std::move(names)),
        labels_(std::move(labels)) {}

  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    return ReadFile(SampleOrigin(index));
  }
  void ReadLabel(int64_t index, std::byte* out) const override {
    labels_->ReadLabel(index, out);
  }
  std::string SampleOrigin(int64_t index) const override {
    return absl::StrCat(root_, names_[index]);
  }

 private:
  const std::string root_;
  const NameList names_;
  const DatasetPtr labels_;
};

}  // namespace

absl::StatusOr<DatasetPtr> OpenImageFiles(const std::vector<std::string>& paths,
                                          Tensor labels,
                                          const PhotoOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  const int64_t count = std::ssize(paths);
  if (labels.rank() == 0 || labels.shape()[0] != count) {
    return InvalidArgument("there are ", count,
                           " paths, but the labels have shape ",
                           FormatShape(labels.shape()));
  }
  ABSL_ASSIGN_OR_RETURN(Tensor nothing,
                        Tensor::Allocate(DType::kUInt8, {count, 0}));
  ABSL_ASSIGN_OR_RETURN(DatasetPtr labelled,
                        MakeArrayDataset(std::move(nothing), std::move(labels),
                                         {.kind = "files"}));

  // Names are relative to the deepest folder that holds all the files, so that
  // they stay the same when that folder moves.
  const std::string here = AbsolutePath("./");
  const auto absolute = [&here](const std::string& path) {
    std::string expanded = ExpandHome(path);
    return expanded.starts_with('/')
               ? expanded
               : here.substr(0, here.size() - 2) + expanded;
  };
  std::string root = paths.empty() ? "" : absolute(paths[0]);
  for (const std::string& path : paths)
    root.erase(std::ranges::mismatch(root, absolute(path)).in1, root.end());
  root.resize(root.rfind('/') + 1);

  NameList names;
  Digest digest;
  for (const std::string& path : paths) {
    names.Add(absolute(path).substr(root.size()));
    digest.Add(names[names.size() - 1]);
  }
  // The cache is keyed by the names as well as the root, because many lists may
  // share a root, as the splits of one dataset do.
  const ImageFiles::Location location = {
      Digest(digest).Add(CanonicalPath(root)), Digest(digest).Add(root)};
  const uint64_t fingerprint = digest.Add(labelled->Fingerprint()).value();
  return ImageFiles::Finish(
      std::make_shared<ImageFiles>(std::move(root), std::move(names),
                                   std::move(labelled), options, fingerprint),
      location);
}

}  // namespace headrace
