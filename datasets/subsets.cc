#include "headrace/datasets/subsets.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/core/permutation.h"
#include "headrace/datasets/labels.h"

namespace headrace {
namespace {

// Passes each call to the dataset that holds the sample.
class View : public Dataset {
 public:
  absl::Status Read(int64_t index, SampleSlot& slot) const final {
    const Place place = Find(index);
    return place.dataset.Read(place.index, slot);
  }
  void ReadLabel(int64_t index, std::byte* out) const final {
    const Place place = Find(index);
    place.dataset.ReadLabel(place.index, out);
  }
  absl::StatusOr<Tensor> Fetch(int64_t index) const final {
    const Place place = Find(index);
    return place.dataset.Fetch(place.index);
  }
  absl::Span<const std::byte> Prefetch(int64_t index) const final {
    const Place place = Find(index);
    return place.dataset.Prefetch(place.index);
  }
  std::string SampleName(int64_t index) const final {
    const Place place = Find(index);
    return place.dataset.SampleName(place.index);
  }
  std::string SampleOrigin(int64_t index) const final {
    const Place place = Find(index);
    return place.dataset.SampleOrigin(place.index);
  }
  std::string FieldOrigin(int64_t index, size_t field) const final {
    const Place place = Find(index);
    return place.dataset.FieldOrigin(place.index, field);
  }
  absl::Status ReadField(int64_t index, size_t field,
                         SampleSlot& slot) const final {
    const Place place = Find(index);
    return place.dataset.ReadField(place.index, field, slot);
  }

 protected:
  struct Place {
    const Dataset& dataset;
    int64_t index;
  };

  using Dataset::Dataset;
  virtual Place Find(int64_t index) const = 0;
};

class SubsetView final : public View {
 public:
  SubsetView(DatasetInfo info, DatasetPtr whole, std::vector<int64_t> indices)
      : View(std::move(info)),
        whole_(std::move(whole)),
        indices_(std::move(indices)) {}

  uint64_t Fingerprint() const override {
    return Digest()
        .Add(whole_->Fingerprint())
        .Add(indices_.data(), indices_.size() * sizeof(int64_t))
        .value();
  }

 private:
  Place Find(int64_t index) const override {
    return {*whole_, indices_[index]};
  }

  const DatasetPtr whole_;
  const std::vector<int64_t> indices_;
};

class Concatenation final : public View {
 public:
  Concatenation(DatasetInfo info, std::vector<DatasetPtr> parts,
                std::vector<int64_t> starts)
      : View(std::move(info)),
        parts_(std::move(parts)),
        starts_(std::move(starts)) {}

  uint64_t Fingerprint() const override {
    Digest digest;
    for (const DatasetPtr& part : parts_) {
      digest.Add(part->info().kind)
          .Add(part->info().split)
          .Add(part->size())
          .Add(part->Fingerprint());
    }
    return digest.value();
  }

 private:
  Place Find(int64_t index) const override {
    const auto part =
        std::ranges::upper_bound(starts_, index) - starts_.begin() - 1;
    return {*parts_[part], index - starts_[part]};
  }

  const std::vector<DatasetPtr> parts_;
  const std::vector<int64_t> starts_;
};

// `all` and `part` have the same rank.
void Widen(Shape& all, const Shape& part) {
  for (size_t axis = 0; axis < all.size(); ++axis) {
    if (part[axis] != all[axis]) all[axis] = kVaries;
  }
}

absl::Status JoinFields(std::vector<FieldInfo>& all,
                        std::vector<FieldInfo> part) {
  if (!std::ranges::equal(all, part, {}, &FieldInfo::name, &FieldInfo::name))
    return InvalidArgument("it has other fields");
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].shape.size() == part[i].shape.size()) {
      Widen(all[i].shape, part[i].shape);
      part[i].shape = all[i].shape;
    }
    if (all[i] != part[i]) {
      return InvalidArgument("its field ", Quoted(all[i].name),
                             " has another role, dtype, rank or option");
    }
  }
  return absl::OkStatus();
}

absl::Status Join(DatasetInfo& all, const DatasetInfo& part) {
  if (all.state_advice.empty()) all.state_advice = part.state_advice;
  ABSL_RETURN_IF_ERROR(JoinFields(all.fields, part.fields));
  if (part.sample_shape.size() != all.sample_shape.size() ||
      part.sample_dtype != all.sample_dtype) {
    return InvalidArgument(
        "its samples are ", Describe(part.sample_dtype, part.sample_shape),
        ", not ", Describe(all.sample_dtype, all.sample_shape));
  }
  if (part.dtype.value != all.dtype.value)
    return InvalidArgument("its dtype is ", NameOf(part.dtype.value), ", not ",
                           NameOf(all.dtype.value));
  all.dtype.is_stated |= part.dtype.is_stated;
  if (part.label_shape != all.label_shape ||
      part.label_dtype != all.label_dtype) {
    return InvalidArgument(
        "its labels are ", Describe(part.label_dtype, part.label_shape),
        ", not ", Describe(all.label_dtype, all.label_shape));
  }
  if (part.classes != all.classes)
    return InvalidArgument("it has other classes");
  if (part.columns != all.columns)
    return InvalidArgument("it has other columns");
  if (__builtin_add_overflow(all.size, part.size, &all.size))
    return InvalidArgument("the count overflows 64 bits");
  Widen(all.sample_shape, part.sample_shape);
  if (part.split != all.split) all.split.clear();
  all.fetches |= part.fetches;
  all.is_remote |= part.is_remote;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DatasetPtr> Subset(DatasetPtr dataset,
                                  std::vector<int64_t> indices) {
  if (dataset == nullptr) return InvalidArgument("subset: the dataset is null");
  for (const int64_t index : indices) {
    if (const absl::Status status = dataset->CheckIndex(index); !status.ok())
      return WithContext(status, "subset");
  }
  DatasetInfo info = dataset->info();
  info.size = std::ssize(indices);
  return std::make_shared<SubsetView>(std::move(info), std::move(dataset),
                                      std::move(indices));
}

absl::StatusOr<DatasetPtr> Concatenate(std::vector<DatasetPtr> datasets) {
  if (datasets.empty() || std::ranges::count(datasets, nullptr) != 0) {
    return InvalidArgument(
        "concatenate: needs at least one dataset, and no null one");
  }
  DatasetInfo info = datasets[0]->info();
  info.kind = "concatenation";
  info.details.clear();
  std::vector<int64_t> starts = {0};
  for (size_t i = 1; i < datasets.size(); ++i) {
    starts.push_back(info.size);
    ABSL_RETURN_IF_ERROR(WithContext(
        Join(info, datasets[i]->info()),
        absl::StrCat("concatenate: dataset ", i, " does not fit the first")));
  }
  return std::make_shared<Concatenation>(std::move(info), std::move(datasets),
                                         std::move(starts));
}

absl::StatusOr<SplitIndices> RandomSplit(const Dataset& dataset,
                                         const SplitOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (options.stratify && !dataset.info().has_class_labels()) {
    return InvalidArgument(
        "stratify needs class labels, not ",
        Describe(dataset.info().label_dtype, dataset.info().label_shape));
  }
  constexpr uint64_t kSplitDraws = 0x73706c74;
  const Permutation shuffle(dataset.size(),
                            RandomStream(options.seed).Fork({kSplitDraws}));
  std::map<int64_t, std::vector<int64_t>> groups;
  for (int64_t position = 0; position < dataset.size(); ++position) {
    const int64_t index = shuffle[position];
    groups[options.stratify ? ClassOf(dataset, index) : 0].push_back(index);
  }

  // Rounding the running total keeps the held-out count of each class, and of
  // the whole, within one sample of the exact fraction.
  SplitIndices split;
  int64_t seen = 0;
  for (const auto& [label, members] : groups) {
    seen += std::ssize(members);
    const int64_t held =
        std::llround(static_cast<double>(seen) * options.validation_fraction) -
        std::ssize(split.validation);
    const auto middle = members.begin() + std::min(held, std::ssize(members));
    split.validation.insert(split.validation.end(), members.begin(), middle);
    split.train.insert(split.train.end(), middle, members.end());
  }
  std::ranges::sort(split.train);
  std::ranges::sort(split.validation);
  return split;
}

}  // namespace headrace
