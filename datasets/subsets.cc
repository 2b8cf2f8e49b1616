#include "headrace/datasets/subsets.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "absl/strings/str_join.h"
#include "headrace/core/digest.h"
#include "headrace/core/permutation.h"
#include "headrace/datasets/labels.h"

namespace headrace {
namespace {

// A dataset that passes each call to the one that holds the sample.
class Derived : public Dataset {
 public:
  absl::Status Read(int64_t index, SampleSlot& slot) const final {
    const Place place = Find(index);
    absl::Status status = place.dataset.Read(place.index, slot);
    if (!place.positions.empty()) Reorder(place.positions, slot);
    return status;
  }
  absl::Status ReadField(int64_t index, size_t field,
                         SampleSlot& slot) const final {
    const Place place = Find(index);
    absl::Status status =
        place.dataset.ReadField(place.index, place.PositionOf(field), slot);
    if (!place.positions.empty()) Reorder(place.positions, slot);
    return status;
  }
  absl::StatusOr<Fetched> Fetch(int64_t index) const final {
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
    return place.dataset.FieldOrigin(place.index, place.PositionOf(field));
  }

 protected:
  struct Place {
    const Dataset& dataset;
    int64_t index;
    // Where that dataset has each field. It is empty if the order is the same.
    absl::Span<const size_t> positions;

    size_t PositionOf(size_t field) const {
      return positions.empty() ? field : positions[field];
    }
  };

  using Dataset::Dataset;
  virtual Place Find(int64_t index) const = 0;

 private:
  static void Reorder(absl::Span<const size_t> positions, SampleSlot& slot) {
    for (size_t field = 0; field < positions.size(); ++field) {
      // An entry that was before `field` has been swapped away from there.
      size_t from = positions[field];
      while (from < field) from = positions[from];
      if (from != field) std::swap(slot.entries()[field], slot.entries()[from]);
    }
  }
};

class Selection final : public Derived {
 public:
  Selection(DatasetInfo info, DatasetPtr whole, std::vector<int64_t> indices)
      : Derived(std::move(info)),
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

class Concatenation final : public Derived {
 public:
  struct Part {
    DatasetPtr dataset;
    int64_t start = 0;
    std::vector<size_t> positions;  // As in Place.
  };

  Concatenation(DatasetInfo info, std::vector<Part> parts)
      : Derived(std::move(info)), parts_(std::move(parts)) {}

  uint64_t Fingerprint() const override {
    Digest digest;
    for (const Part& part : parts_) {
      const DatasetInfo& info = part.dataset->info();
      digest.Add(info.kind)
          .Add(info.split)
          .Add(info.size)
          .Add(part.dataset->Fingerprint());
    }
    return digest.value();
  }

 private:
  Place Find(int64_t index) const override {
    const Part& part =
        *--std::ranges::upper_bound(parts_, index, {}, &Part::start);
    return {*part.dataset, index - part.start, part.positions};
  }

  const std::vector<Part> parts_;
};

std::string NamesOf(const DatasetInfo& info) {
  return absl::StrJoin(info.fields, ", ",
                       [](std::string* out, const FieldInfo& field) {
                         *out += Quoted(field.name);
                       });
}

// Finds where `part` has each field of `all`. Readers name the primary field
// and the label in several ways, so those two need not have the same names.
absl::StatusOr<std::vector<size_t>> MatchFields(const DatasetInfo& all,
                                                const DatasetInfo& part) {
  const size_t count = part.fields.size();
  std::vector<size_t> positions, own(count);
  for (size_t i = 0; i < all.fields.size(); ++i) {
    const size_t named =
        std::ranges::find(part.fields, all.fields[i].name, &FieldInfo::name) -
        part.fields.begin();
    positions.push_back(named < count      ? named
                        : i == all.primary ? part.primary.value_or(count)
                        : i == all.label   ? part.label.value_or(count)
                                           : count);
  }
  std::iota(own.begin(), own.end(), 0);
  // Where only one side knows its primary field, that is the one left over.
  const auto is_left = [&](size_t i) {
    return std::ranges::count(positions, i) == 0;
  };
  const auto gap = std::ranges::find(positions, count);
  const auto left = std::ranges::find_if(own, is_left);
  if (gap != positions.end() && left != own.end() &&
      (*left == part.primary ||
       static_cast<size_t>(gap - positions.begin()) == all.primary))
    *gap = *left;
  if (std::ranges::is_permutation(positions, own)) return positions;
  return InvalidArgument("it has other fields: ", NamesOf(part), ", not ",
                         NamesOf(all));
}

// Widens `all` to cover `part`, whose axes may have other lengths.
absl::Status JoinField(FieldInfo& all, FieldInfo part) {
  const std::string name = Quoted(std::exchange(part.name, all.name));
  if (part.role != all.role) {
    return InvalidArgument("its field ", name, " has the role ",
                           NameOf(part.role), ", not ", NameOf(all.role),
                           ", and is ", Describe(part.dtype, part.shape));
  }
  if (part.dtype != all.dtype || part.shape.size() != all.shape.size()) {
    return InvalidArgument("its field ", name, " is ",
                           Describe(part.dtype, part.shape), ", not ",
                           Describe(all.dtype, all.shape));
  }
  for (size_t axis = 0; axis < all.shape.size(); ++axis) {
    if (part.shape[axis] != all.shape[axis]) all.shape[axis] = kVaries;
  }
  part.shape = all.shape;
  if (all == part) return absl::OkStatus();
  return InvalidArgument("its field ", name,
                         " has another fill, box format or flip_pairs");
}

// Adds `part` to `all`, and returns the positions of its fields, as in Place.
absl::StatusOr<std::vector<size_t>> Join(DatasetInfo& all,
                                         const DatasetInfo& part) {
  ABSL_ASSIGN_OR_RETURN(std::vector<size_t> positions, MatchFields(all, part));
  for (size_t i = 0; i < positions.size(); ++i)
    ABSL_RETURN_IF_ERROR(JoinField(all.fields[i], part.fields[positions[i]]));
  if (part.dtype.value != all.dtype.value)
    return InvalidArgument("its dtype is ", NameOf(part.dtype.value), ", not ",
                           NameOf(all.dtype.value));
  // Bare numbers agree with any names of classes or columns.
  if (all.classes.empty()) all.classes = part.classes;
  if (all.columns.empty()) all.columns = part.columns;
  if (!part.classes.empty() && part.classes != all.classes)
    return InvalidArgument("it has other classes");
  if (!part.columns.empty() && part.columns != all.columns)
    return InvalidArgument("it has other columns");
  if (__builtin_add_overflow(all.size, part.size, &all.size))
    return InvalidArgument("the count overflows 64 bits");
  if (part.split != all.split) all.split.clear();
  if (all.state_advice.empty()) all.state_advice = part.state_advice;
  all.dtype.is_stated |= part.dtype.is_stated;
  all.fetches |= part.fetches;
  all.is_remote |= part.is_remote;
  if (std::ranges::is_sorted(positions)) positions.clear();
  return positions;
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
  return std::make_shared<Selection>(std::move(info), std::move(dataset),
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
  std::vector<Concatenation::Part> parts = {{datasets[0]}};
  for (size_t i = 1; i < datasets.size(); ++i) {
    const int64_t start = info.size;
    absl::StatusOr<std::vector<size_t>> positions =
        Join(info, datasets[i]->info());
    ABSL_RETURN_IF_ERROR(WithContext(
        positions.status(),
        absl::StrCat("concatenate: dataset ", i, " does not fit the first")));
    parts.push_back({std::move(datasets[i]), start, *std::move(positions)});
  }
  return std::make_shared<Concatenation>(std::move(info), std::move(parts));
}

absl::StatusOr<SplitIndices> RandomSplit(const Dataset& dataset,
                                         const SplitOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  Tensor labels;
  if (options.stratify) {
    ABSL_ASSIGN_OR_RETURN(labels, ReadClassLabels(dataset, "stratify"));
  }
  constexpr uint64_t kSplitDraws = 0x73706c74;
  const Permutation shuffle(dataset.size(),
                            RandomStream(options.seed).Fork({kSplitDraws}));
  std::map<int64_t, std::vector<int64_t>> groups;
  for (int64_t position = 0; position < dataset.size(); ++position) {
    const int64_t index = shuffle[position];
    groups[options.stratify ? labels.values<int64_t>()[index] : 0].push_back(
        index);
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
