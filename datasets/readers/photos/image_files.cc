#include "headrace/datasets/readers/photos/image_files.h"

#include <cstddef>
#include <memory>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/readers/photos/photo_dataset.h"
#include "headrace/datasets/sources/path_list.h"

namespace headrace {
namespace {

class ImageFiles final : public internal::PhotoDataset {
 public:
  ImageFiles(DatasetInfo info, bool has_labels, const PhotoOptions& options,
             internal::ImageOpener opener, uint64_t fingerprint,
             internal::PathList files, DatasetPtr labels)
      : PhotoDataset(std::move(info), has_labels, options, std::move(opener),
                     fingerprint),
        files_(std::move(files)),
        labels_(std::move(labels)) {}

  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    return files_.Fetch(index);
  }
  void ReadLabel(int64_t index, std::byte* out) const override {
    labels_->ReadLabel(index, out);
  }
  std::string SampleOrigin(int64_t index) const override {
    return files_.Origin(index);
  }

 private:
  const internal::PathList files_;
  const DatasetPtr labels_;
};

}  // namespace

absl::StatusOr<DatasetPtr> internal::OpenListedImages(
    const std::vector<std::string>& paths, std::optional<Tensor> labels,
    const PhotoOptions& options, DatasetInfo info) {
  const int64_t count = std::ssize(paths);
  if (labels && (labels->rank() == 0 || labels->shape()[0] != count)) {
    return InvalidArgument("there are ", count,
                           " paths, but the labels have shape ",
                           FormatShape(labels->shape()));
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor nothing,
                        Tensor::Allocate(DType::kUInt8, {count, 0}));
  ABSL_ASSIGN_OR_RETURN(
      DatasetPtr labelled,
      MakeArrayDataset(nothing, labels.value_or(nothing), std::move(info)));
  ABSL_ASSIGN_OR_RETURN(PathList files, PathList::Open(paths, options));
  const uint64_t fingerprint =
      Digest(files.names_digest()).Add(labelled->Fingerprint()).value();
  ABSL_ASSIGN_OR_RETURN(
      ImageOpener opener,
      ImageOpener::Create(
          options, count, [&files](int64_t i) { return files.Fetch(i); },
          {files.CanonicalPlace(), files.PlaceAsSpelt()}, fingerprint,
          [&files](int64_t i) { return files.Name(i); }));
  info = labelled->info();
  info.is_remote = files.is_remote();
  return std::make_shared<ImageFiles>(std::move(info), labels.has_value(),
                                      options, std::move(opener), fingerprint,
                                      std::move(files), std::move(labelled));
}

}  // namespace headrace
