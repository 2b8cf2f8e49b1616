// These make a dataset of named fields, each from a source of its own:
//
//   ABSL_ASSIGN_OR_RETURN(auto photos, FilesAt(paths));
//   ABSL_ASSIGN_OR_RETURN(auto images, ImageSource(photos));
//   ABSL_ASSIGN_OR_RETURN(auto masks, MaskSource(ArrayRows(stacked)));
//   MakeFieldDataset({{"image", images}, {"mask", masks}});
//
// Sources share the tensors that they are given, and copy none. Nothing is
// decoded until a sample is read, so a bad file is an error of its own sample.

#ifndef HEADRACE_DATASETS_READERS_FIELDS_FIELDS_H_
#define HEADRACE_DATASETS_READERS_FIELDS_FIELDS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/sources/file_list.h"
#include "headrace/datasets/sources/mask_options.h"
#include "headrace/datasets/sources/photo_options.h"

namespace headrace {

// One field of every sample. Any number of threads may call it at once.
class FieldSource {
 public:
  virtual ~FieldSource() = default;

  // The field has no name yet: MakeFieldDataset gives it one.
  const FieldInfo& info() const { return info_; }
  int64_t size() const { return size_; }

  // The files that the field is decoded from, or null.
  const FileListPtr& files() const { return files_; }

  // Fills the chosen field of `slot`. `file` is the sample's bytes in files(),
  // and outlives the sample.
  virtual absl::Status Read(int64_t index, const Tensor& file,
                            SampleSlot& slot) const = 0;

  // This and Fingerprint() do for one field what those of Dataset do for all.
  virtual absl::Span<const std::byte> Prefetch(int64_t /*index*/) const {
    return {};
  }

  virtual uint64_t Fingerprint() const {
    return files_ == nullptr ? 0 : files_->Fingerprint();
  }

  // The field of all samples, if the source holds it as one tensor.
  virtual const Tensor* stacked() const { return nullptr; }

  // Whether images may come smaller than their files are.
  virtual bool reduces_images() const { return false; }

 protected:
  FieldSource(FieldInfo info, int64_t size)
      : info_(std::move(info)), size_(size) {}
  FieldSource(FieldInfo info, FileListPtr files)
      : info_(std::move(info)),
        size_(files->size()),
        files_(std::move(files)) {}

 private:
  const FieldInfo info_;
  const int64_t size_;
  const FileListPtr files_;
};

using FieldSourcePtr = std::shared_ptr<const FieldSource>;

// Paths or URLs. Of the options, only those for URLs and the cache's folder
// matter.
absl::StatusOr<FileListPtr> FilesAt(const std::vector<std::string>& paths,
                                    const PhotoOptions& options = {});

// An array for each sample.
class ArrayRows {
 public:
  // Sample i is `stacked[i]`, or `each[i]`, or the entries of `joined` from
  // offsets[i] up to offsets[i + 1].
  explicit ArrayRows(Tensor stacked) : values_(std::move(stacked)) {}
  explicit ArrayRows(std::vector<Tensor> each) : each_(std::move(each)) {}
  ArrayRows(Tensor joined, std::shared_ptr<const std::vector<int64_t>> offsets)
      : values_(std::move(joined)), offsets_(std::move(offsets)) {}

  // The others need this to be OK.
  absl::Status Check() const;

  int64_t size() const;
  Tensor operator[](int64_t index) const;

  const Tensor* stacked() const {
    return values_ && offsets_ == nullptr ? &*values_ : nullptr;
  }

  // The dtype of the rows that have elements, and their shape, with kVaries
  // where they differ. Fails if they differ in dtype, unless `any_dtype`, or in
  // rank.
  absl::StatusOr<std::pair<DType, Shape>> Describe(bool any_dtype) const;

 private:
  std::optional<Tensor> values_;
  std::shared_ptr<const std::vector<int64_t>> offsets_;
  std::vector<Tensor> each_;
};

// Images from files, or from arrays of [H,W,C] or [H,W]. The options' dtype is
// not used: that is the dataset's.
absl::StatusOr<FieldSourcePtr> ImageSource(FileListPtr files,
                                           const PhotoOptions& options = {});
absl::StatusOr<FieldSourcePtr> ImageSource(
    ArrayRows images, std::optional<AxisOrder> layout = std::nullopt,
    std::optional<bool> has_alpha = std::nullopt);

// Masks from image files, which keep the integers that they store: a palette's
// indices, or grey of up to 16 bits. Or from arrays of [H,W] or [objects,H,W].
absl::StatusOr<FieldSourcePtr> MaskSource(
    FileListPtr files, const MaskOptions& options = {},
    int64_t max_pixels = ImageOptions().max_pixels,
    bool exif_orientation = false);
absl::StatusOr<FieldSourcePtr> MaskSource(ArrayRows masks,
                                          const MaskOptions& options = {});

// Boxes, keypoints, per-object values or plain arrays, as the role in `like`
// says, with its format and flip_pairs. Boxes and keypoints are cast to
// float32. A sample without objects may be any array without elements.
absl::StatusOr<FieldSourcePtr> ArraySource(ArrayRows rows, FieldInfo like = {});

// Such arrays from npy files, which may also hold images or masks. It reads the
// first few, for their dtype and rank.
absl::StatusOr<FieldSourcePtr> NpySource(FileListPtr files, FieldInfo like = {},
                                         const MaskOptions& masks = {});

// An int64 for each of `count` samples, such as its class. Threads call
// `value_of` at once.
FieldSourcePtr IntegerSource(int64_t count,
                             std::function<int64_t(int64_t index)> value_of);

// One string for each sample; or those from offsets[i] up to offsets[i + 1]; or
// each file's content, which must be UTF-8.
FieldSourcePtr TextSource(std::vector<std::string> texts);
absl::StatusOr<FieldSourcePtr> TextSource(std::vector<std::string> texts,
                                          std::vector<int64_t> offsets);
FieldSourcePtr TextSource(FileListPtr files);

struct NamedSource {
  std::string name;
  FieldSourcePtr source;
};

// How a dataset tells its samples, and itself, from others.
struct Identity {
  // This gives Dataset::SampleOrigin. By default that is the first file's path.
  std::function<std::string(int64_t index)> origin;
  // This gives Dataset::Fingerprint. By default that covers each field's name,
  // role and source.
  std::function<uint64_t(const Dataset&)> fingerprint;
};

// The sources must have one size. `info` may give the kind, dtype, classes and
// details. A plain array named label or labels gives the dataset's labels, and
// if it is of integer scalars, it becomes int64, with -1 for no class.
absl::StatusOr<DatasetPtr> MakeFieldDataset(std::vector<NamedSource> fields,
                                            DatasetInfo info = {},
                                            Identity identity = {});

// A pair of an image file and its label. If `labels` is null, it has the one
// field "image".
absl::StatusOr<DatasetPtr> MakeImageDataset(FileListPtr files,
                                            FieldSourcePtr labels,
                                            const PhotoOptions& options,
                                            DatasetInfo info,
                                            Identity identity);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_FIELDS_FIELDS_H_
