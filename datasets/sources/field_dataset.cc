#include <algorithm>
#include <memory>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/labels.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/kernels/cast/cast.h"

namespace headrace {
namespace {

using Files = std::vector<Tensor>;  // One for each field.

class FieldDataset final : public Dataset {
 public:
  FieldDataset(DatasetInfo info, std::vector<NamedSource> fields,
               DatasetPtr labels, std::function<std::string(int64_t)> origin)
      : Dataset(std::move(info)),
        fields_(std::move(fields)),
        labels_(std::move(labels)),
        origin_(std::move(origin)) {}

  // The result has no bytes of its own. Its owner is the sample's files.
  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    auto files = std::make_shared<Files>(fields_.size());
    Files together;
    for (size_t i = 0; i < fields_.size(); ++i) {
      ABSL_ASSIGN_OR_RETURN((*files)[i], FileOf(index, i, together));
    }
    const void* address = files.get();
    return Tensor::Wrap(address, DType::kUInt8, {0}, {}, std::move(files));
  }

  absl::Status Read(int64_t index, SampleSlot& slot) const override {
    for (size_t i = 0; i < fields_.size(); ++i) {
      ABSL_RETURN_IF_ERROR(
          info().fetches
              ? fields_[i].source->Read(index,
                                        (*static_cast<const Files*>(
                                            slot.fetched().owner().get()))[i],
                                        slot.field(i))
              : ReadField(index, i, slot));
    }
    return absl::OkStatus();
  }

  absl::Status ReadField(int64_t index, size_t field,
                         SampleSlot& slot) const override {
    const FieldSource& source = *fields_[field].source;
    if (source.files() != nullptr && source.files()->waits())
      return Load(index, slot);
    // Such a file stays in memory for as long as its list.
    Files together;
    ABSL_ASSIGN_OR_RETURN(const Tensor file, FileOf(index, field, together));
    return source.Read(index, file, slot.field(field));
  }

  void ReadLabel(int64_t index, std::byte* out) const override {
    labels_->ReadLabel(index, out);
  }

  std::string FieldOrigin(int64_t index, size_t field) const override {
    const FileListPtr& files = fields_[field].source->files();
    return files == nullptr ? "" : files->Origin(index);
  }

  std::string SampleOrigin(int64_t index) const override {
    return origin_ ? origin_(index) : FirstPath(index);
  }

  std::string SampleName(int64_t index) const override {
    std::string name = FirstPath(index);
    if (name.empty()) name = SampleOrigin(index);
    return name.empty() ? Dataset::SampleName(index) : Printable(name);
  }

  uint64_t Fingerprint() const override {
    Digest digest;
    for (const auto& [name, source] : fields_)
      digest.Add(name)
          .Add(NameOf(source->info().role))
          .Add(source->Fingerprint());
    return digest.value();
  }

 private:
  absl::StatusOr<Tensor> FileOf(int64_t index, size_t field,
                                Files& together) const {
    const FileListPtr& files = fields_[field].source->files();
    return files == nullptr ? Tensor() : files->FetchWith(index, together);
  }

  std::string FirstPath(int64_t index) const {
    std::string path;
    for (size_t i = 0; i < fields_.size() && path.empty(); ++i)
      path = FieldOrigin(index, i);
    return path;
  }

  const std::vector<NamedSource> fields_;
  const DatasetPtr labels_;
  const std::function<std::string(int64_t)> origin_;
};

// Finds the labels, and gives class labels their dtype.
absl::StatusOr<Tensor> TakeLabels(std::vector<NamedSource>& fields,
                                  const Tensor& none) {
  for (auto& [name, source] : fields) {
    if (!FieldInfo{name}.is_label() || source->info().role != Role::kArray ||
        source->stacked() == nullptr)
      continue;
    const Tensor labels = *source->stacked();
    if (labels.rank() == 1 && IsInteger(labels.dtype()) &&
        labels.dtype() != DType::kInt64) {
      ABSL_ASSIGN_OR_RETURN(Tensor wide, Cast(labels, {DType::kInt64}));
      ABSL_ASSIGN_OR_RETURN(source, ArraySource(ArrayRows(std::move(wide))));
    }
    return labels;
  }
  return none;
}

absl::Status CheckSources(const std::vector<NamedSource>& fields) {
  if (fields.empty()) return InvalidArgument("there are no fields");
  bool reduces = false, has_places = false;
  for (const auto& [name, source] : fields) {
    if (source == nullptr)
      return InvalidArgument("the source of ", Quoted(name), " is null");
    if (source->size() != fields[0].source->size()) {
      return InvalidArgument(Quoted(name), " has ", source->size(),
                             " samples, but ", Quoted(fields[0].name), " has ",
                             fields[0].source->size());
    }
    const Role role = source->info().role;
    reduces |= source->reduces_images();
    has_places |=
        role == Role::kMask || role == Role::kBoxes || role == Role::kKeypoints;
  }
  if (reduces && has_places)
    return InvalidArgument(
        "draft makes images smaller than their masks, boxes and keypoints");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DatasetPtr> MakeFieldDataset(
    std::vector<NamedSource> fields, DatasetInfo info,
    std::function<std::string(int64_t)> origin) {
  ABSL_RETURN_IF_ERROR(CheckSources(fields));
  const int64_t size = fields[0].source->size();
  if (info.kind.empty()) info.kind = "fields";
  ABSL_ASSIGN_OR_RETURN(const Tensor nothing,
                        Tensor::Allocate(DType::kUInt8, {size, 0}));
  ABSL_ASSIGN_OR_RETURN(Tensor labels, TakeLabels(fields, nothing));
  std::vector<std::string> classes = std::exchange(info.classes, {});
  ABSL_ASSIGN_OR_RETURN(DatasetPtr labelled,
                        MakeArrayDataset(nothing, std::move(labels), info));
  info = labelled->info();
  info.classes = std::move(classes);
  for (int64_t index = 0;
       info.has_class_labels() && !info.classes.empty() && index < size;
       ++index) {
    const int64_t label = ClassOf(*labelled, index);
    if (label < -1 || label >= std::ssize(info.classes)) {
      return InvalidArgument("labels: sample ", index, " has label ", label,
                             ", but there are ", info.classes.size(),
                             " classes");
    }
  }
  info.fields.clear();
  bool has_image = false;
  for (const auto& [name, source] : fields) {
    FieldInfo& field = info.fields.emplace_back(source->info());
    field.name = name;
    info.fetches |= source->files() != nullptr && source->files()->waits();
    info.is_remote |=
        source->files() != nullptr && source->files()->is_remote();
    if (field.role == Role::kImage && !std::exchange(has_image, true)) {
      info.sample_shape = field.shape;
      info.sample_dtype = field.dtype;
    }
  }
  ABSL_RETURN_IF_ERROR(CheckFields(info.fields));
  return std::make_shared<FieldDataset>(std::move(info), std::move(fields),
                                        std::move(labelled), std::move(origin));
}

}  // namespace headrace
