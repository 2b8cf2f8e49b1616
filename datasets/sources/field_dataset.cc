#include <algorithm>
#include <memory>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/labels.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/stacked_rows.h"

namespace headrace {
namespace {

using internal::StackedRows;

class FieldDataset final : public Dataset {
 public:
  FieldDataset(DatasetInfo info, std::vector<FieldSourcePtr> sources,
               Identity identity)
      : Dataset(std::move(info)),
        sources_(std::move(sources)),
        identity_(std::move(identity)) {
    const std::optional<size_t> label = this->info().label;
    if (label && this->info().fields[*label].role == Role::kArray &&
        sources_[*label]->stacked() != nullptr) {
      if (auto rows = StackedRows::Of(*sources_[*label]->stacked()); rows.ok())
        labels_ = *std::move(rows);
    }
  }

  // Each field has a place in the result, which stays empty if it has no file.
  absl::StatusOr<Fetched> Fetch(int64_t index) const override {
    Fetched fetched = {std::vector<Tensor>(sources_.size())};
    const FileList::Bundle* last = nullptr;
    std::vector<Tensor> bundled;
    for (size_t i = 0; i < sources_.size(); ++i) {
      const FileListPtr& files = sources_[i]->files();
      if (files == nullptr) continue;
      const auto [bundle, position] = files->bundle();
      if (bundle != nullptr && bundle != std::exchange(last, bundle)) {
        ABSL_ASSIGN_OR_RETURN(bundled, bundle->Fetch(index));
      }
      ABSL_ASSIGN_OR_RETURN(fetched.files[i], bundle != nullptr
                                                  ? bundled[position]
                                                  : files->Fetch(index));
    }
    return fetched;
  }

  absl::Status Read(int64_t index, SampleSlot& slot) const override {
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (absl::Status status =
              info().fetches ? sources_[i]->Read(index, slot.fetched().files[i],
                                                 slot.field(i))
                             : ReadFromMemory(index, i, slot);
          !status.ok())
        return status;
    }
    return absl::OkStatus();
  }

  absl::Status ReadField(int64_t index, size_t field,
                         SampleSlot& slot) const override {
    // A stack has a label such as -1 also for a sample that cannot be read.
    if (field == info().label && labels_) {
      slot.field(field).Show((*labels_)[index]);
      return absl::OkStatus();
    }
    const FileListPtr& files = sources_[field]->files();
    return files != nullptr && files->waits()
               ? Load(index, slot)
               : ReadFromMemory(index, field, slot);
  }

  absl::Span<const std::byte> Prefetch(int64_t index) const override {
    if (labels_) __builtin_prefetch(labels_->Head(index).data());
    return sources_[info().primary.value_or(0)]->Prefetch(index);
  }

  std::string FieldOrigin(int64_t index, size_t field) const override {
    const FileListPtr& files = sources_[field]->files();
    return files == nullptr ? "" : files->Origin(index);
  }

  std::string SampleOrigin(int64_t index) const override {
    return identity_.origin ? identity_.origin(index) : FirstPath(index);
  }

  std::string SampleName(int64_t index) const override {
    std::string name = FirstPath(index);
    if (name.empty()) name = SampleOrigin(index);
    return name.empty() ? Dataset::SampleName(index) : Printable(name);
  }

  uint64_t Fingerprint() const override {
    if (identity_.fingerprint) return identity_.fingerprint(*this);
    Digest digest;
    for (size_t i = 0; i < sources_.size(); ++i) {
      const FieldInfo& field = info().fields[i];
      digest.Add(field.name)
          .Add(NameOf(field.role))
          .Add(sources_[i]->Fingerprint());
    }
    return digest.value();
  }

 private:
  // A file that takes no waiting stays in memory for as long as its list.
  absl::Status ReadFromMemory(int64_t index, size_t field,
                              SampleSlot& slot) const {
    const FieldSource& source = *sources_[field];
    if (source.files() == nullptr)
      return source.Read(index, no_file_, slot.field(field));
    ABSL_ASSIGN_OR_RETURN(const Tensor file, source.files()->Fetch(index));
    return source.Read(index, file, slot.field(field));
  }

  std::string FirstPath(int64_t index) const {
    std::string path;
    for (size_t i = 0; i < sources_.size() && path.empty(); ++i)
      path = FieldOrigin(index, i);
    return path;
  }

  const std::vector<FieldSourcePtr> sources_;
  const Identity identity_;
  const Tensor no_file_;
  std::optional<StackedRows> labels_;
};

// Checks the class labels, if there are any, and makes them int64.
absl::Status SettleLabels(std::vector<NamedSource>& fields, int64_t classes) {
  for (auto& [name, source] : fields) {
    const Tensor* stacked = source->stacked();
    if (!FieldInfo{name}.is_label() || source->info().role != Role::kArray ||
        stacked == nullptr)
      continue;
    if (!internal::ClassLabels::Suits(*stacked)) break;
    const internal::ClassLabels labels(*stacked);
    if (stacked->dtype() != DType::kInt64)
      source = IntegerSource(source->size(), labels);
    return labels.Check(-1, classes);
  }
  return absl::OkStatus();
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
    reduces |= source->reduces_images();
    has_places |= source->info().has_places();
  }
  if (reduces && has_places)
    return InvalidArgument(
        "draft makes images smaller than their masks, boxes and keypoints");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DatasetPtr> MakeFieldDataset(std::vector<NamedSource> fields,
                                            DatasetInfo info,
                                            Identity identity) {
  ABSL_RETURN_IF_ERROR(CheckSources(fields));
  ABSL_RETURN_IF_ERROR(SettleLabels(fields, std::ssize(info.classes)));
  if (info.kind.empty()) info.kind = "fields";
  info.size = fields[0].source->size();
  // Saved states hold this for a dataset without images.
  info.sample_shape = {0};
  info.fields.clear();
  std::vector<FieldSourcePtr> sources;
  for (auto& [name, source] : fields) {
    info.fields.emplace_back(source->info()).name = name;
    if (const FileListPtr& files = source->files()) {
      info.fetches |= files->waits();
      info.is_remote |= files->is_remote();
    }
    sources.push_back(std::move(source));
  }
  ABSL_RETURN_IF_ERROR(CheckFields(info.fields));
  return std::make_shared<FieldDataset>(std::move(info), std::move(sources),
                                        std::move(identity));
}

absl::StatusOr<DatasetPtr> MakeImageDataset(FileListPtr files,
                                            FieldSourcePtr labels,
                                            const PhotoOptions& options,
                                            DatasetInfo info,
                                            Identity identity) {
  ABSL_ASSIGN_OR_RETURN(FieldSourcePtr images,
                        ImageSource(std::move(files), options));
  info.dtype = options.dtype;
  info.is_pair = labels != nullptr;
  std::vector<NamedSource> fields = {
      {info.is_pair ? "data" : "image", std::move(images)}};
  if (info.is_pair) fields.push_back({"labels", std::move(labels)});
  return MakeFieldDataset(std::move(fields), std::move(info),
                          std::move(identity));
}

}  // namespace headrace
