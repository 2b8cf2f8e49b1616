#include "datasets/readers/arrow/sources.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/digest.h"
#include "headrace/datasets/sources/array_adapter.h"
#include "headrace/datasets/sources/offsets.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/datasets/storage/url.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/cast/elements.h"

namespace headrace::arrow {
namespace {

// A column of one table.
struct Cells {
  absl::StatusOr<Column::Values> Find(int64_t index) const {
    return column.Find(table->Row(index));
  }

  absl::StatusOr<Tensor> Numbers(int64_t index) const {
    ABSL_ASSIGN_OR_RETURN(const Column::Values values, Find(index));
    ABSL_ASSIGN_OR_RETURN(const Tensor stored, column.Numbers(values));
    return stored.View(column.Permuted(stored.shape()),
                       column.Permuted(stored.strides()));
  }

  absl::StatusOr<std::string_view> Bytes(int64_t index,
                                         const Column& of) const {
    ABSL_ASSIGN_OR_RETURN(const Column::Values values,
                          of.Find(table->Row(index)));
    return of.Bytes(values, 0);
  }

  absl::Status Named(const absl::Status& status, int64_t index) const {
    return status.ok() ? status
                       : internal::OfSample(
                             status, absl::StrCat("sample ", index, ": ",
                                                  Quoted(column.name())));
  }

  // Of the sizes of some rows, and of their values if those are small. So it
  // reads no image.
  uint64_t Fingerprint() const {
    constexpr size_t kSmall = 256;
    Digest digest;
    for (int64_t i = 0; i < table->size();
         i += internal::FingerprintStride(table->size())) {
      const absl::StatusOr<Column::Values> values = Find(i);
      digest.Add(values.ok() ? values->entries.count : -1);
      if (!values.ok() || values->entries.count == 0) continue;
      const Tensor numbers = column.kind() == Column::Kind::kNumber
                                 ? column.Numbers(*values).value_or(Tensor())
                                 : Tensor();
      const std::string_view bytes =
          column.kind() == Column::Kind::kNumber
              ? AsText(numbers)
              : column.Bytes(*values, 0).value_or("");
      digest.Add(bytes.size()).Add(bytes.size() <= kSmall ? bytes : "");
    }
    return digest.value();
  }

  std::shared_ptr<const Table> table;
  Column column;
};

// Hugging Face keeps an image's bytes, or only its path.
class Files final : public FileList {
 public:
  Files(Cells cells, const RemoteOptions& remote)
      : cells_(std::move(cells)),
        waits_(cells_.column.path() != nullptr &&
               std::ranges::any_of(cells_.table->batches(),
                                   [this](const ArrowArray& batch) {
                                     return cells_.column.HasNulls(batch);
                                   })) {
    std::vector<std::string> urls;  // One of each scheme.
    for (int64_t i = 0; waits_ && i < cells_.table->size(); ++i) {
      std::string path = PathOf(i);
      if (IsUrl(path) &&
          std::ranges::count(urls, path[0], [](const std::string& url) {
            return url[0];
          }) == 0)
        urls.push_back(std::move(path));
    }
    is_remote_ = !urls.empty();
    storage_ = internal::Storage::For(urls, remote);
  }

  int64_t size() const override { return cells_.table->size(); }
  bool waits() const override { return waits_; }
  uint64_t Fingerprint() const override { return cells_.Fingerprint(); }

  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    const absl::StatusOr<std::string_view> bytes =
        cells_.Bytes(index, cells_.column);
    if (bytes.ok()) return AsBytes(*bytes);
    const std::string path = PathOf(index);
    if (path.empty()) return cells_.Named(bytes.status(), index);
    ABSL_RETURN_IF_ERROR(storage_.status());
    ABSL_ASSIGN_OR_RETURN(internal::Piece file, (*storage_)->Read(path));
    return std::move(file.bytes);
  }

  bool is_remote() const override { return is_remote_; }
  std::string Origin(int64_t index) const override {
    return Redacted(PathOf(index));
  }

 private:
  std::string PathOf(int64_t index) const {
    const Column* path = cells_.column.path();
    return std::string(path != nullptr ? cells_.Bytes(index, *path).value_or("")
                                       : "");
  }

  const Cells cells_;
  const bool waits_;
  bool is_remote_ = false;
  absl::StatusOr<std::shared_ptr<const internal::Storage>> storage_;
};

class Texts final : public FieldSource {
 public:
  Texts(FieldInfo info, Cells cells)
      : FieldSource(std::move(info), cells.table->size()),
        cells_(std::move(cells)) {}

  absl::Status Read(int64_t index, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    const absl::StatusOr<Column::Values> values = cells_.Find(index);
    for (int64_t i = 0; values.ok() && i < values->entries.count; ++i) {
      const absl::StatusOr<std::string_view> text =
          cells_.column.Bytes(*values, i);
      ABSL_RETURN_IF_ERROR(cells_.Named(text.status(), index));
      slot.AddText(*text);
    }
    return cells_.Named(values.status(), index);
  }

  uint64_t Fingerprint() const override { return cells_.Fingerprint(); }

 private:
  const Cells cells_;
};

// Words, as their positions among the classes.
class Classes final : public FieldSource {
 public:
  static absl::StatusOr<FieldSourcePtr> Create(
      Cells cells, const std::vector<std::string>& classes) {
    std::map<std::string_view, int64_t> numbers;
    for (int64_t i = 0; i < std::ssize(classes); ++i)
      numbers.emplace(classes[i], i);
    ABSL_ASSIGN_OR_RETURN(
        Tensor labels, Tensor::Allocate(DType::kInt64, {cells.table->size()}));
    for (int64_t i = 0; i < labels.size(); ++i) {
      const absl::StatusOr<std::string_view> word =
          cells.Bytes(i, cells.column);
      const auto found = word.ok() ? numbers.find(*word) : numbers.end();
      if (word.ok() && found == numbers.end())
        return InvalidArgument(Quoted(*word), ", in row ", i,
                               ", is not among classes");
      labels.mutable_values<int64_t>()[i] = word.ok() ? found->second : -1;
    }
    const FieldInfo info = {.role = Role::kArray, .dtype = DType::kInt64};
    return std::make_shared<Classes>(info, std::move(cells), std::move(labels));
  }

  Classes(const FieldInfo& info, Cells cells, Tensor labels)
      : FieldSource(info, labels.size()),
        cells_(std::move(cells)),
        labels_(std::move(labels)) {}

  absl::Status Read(int64_t index, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    slot.SetInteger(labels_.values<int64_t>()[index]);
    return cells_.Named(cells_.Find(index).status(), index);
  }

  uint64_t Fingerprint() const override { return cells_.Fingerprint(); }
  const Tensor* stacked() const override { return &labels_; }

 private:
  const Cells cells_;
  const Tensor labels_;
};

class Arrays final : public FieldSource {
 public:
  // `labels` has every row, if the column is the dataset's labels.
  Arrays(Cells cells, internal::ArrayAdapter adapter,
         std::optional<Tensor> labels)
      : FieldSource(adapter.info(), cells.table->size()),
        cells_(std::move(cells)),
        adapter_(std::move(adapter)),
        labels_(std::move(labels)) {}

  absl::Status Read(int64_t index, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    absl::StatusOr<Tensor> array = Row(index);
    return cells_.Named(
        array.ok()
            ? adapter_.Show(*array, /*copies=*/array->owner() != nullptr, slot)
            : array.status(),
        index);
  }

  uint64_t Fingerprint() const override { return cells_.Fingerprint(); }
  const Tensor* stacked() const override {
    return labels_ ? &*labels_ : nullptr;
  }

 private:
  absl::StatusOr<Tensor> Row(int64_t index) const {
    if (cells_.column.kind() == Column::Kind::kBinary) {
      ABSL_ASSIGN_OR_RETURN(const std::string_view bytes,
                            cells_.Bytes(index, cells_.column));
      return AsBytes(bytes);
    }
    ABSL_ASSIGN_OR_RETURN(Tensor array, cells_.Numbers(index));
    return labels_ && array.dtype() != labels_->dtype()
               ? Cast(array, {labels_->dtype()})
               : array;
  }

  const Cells cells_;
  const internal::ArrayAdapter adapter_;
  const std::optional<Tensor> labels_;
};

// Some rows may be bad, so one of the first will do.
bool StartsAsImage(const Cells& cells) {
  constexpr int64_t kMostTries = 16;
  for (int64_t i = 0; i < std::min(cells.table->size(), kMostTries); ++i) {
    const std::string_view file = cells.Bytes(i, cells.column).value_or("");
    if (Sniff(file.substr(0, kSniffBytes)).content == Content::kImage)
      return true;
  }
  return false;
}

// What the good rows have in common. An empty list says nothing of the lists
// within it.
Shape CommonShape(const Cells& cells) {
  constexpr int64_t kUnknown = -2;
  Shape common(cells.column.rank(), kUnknown);
  for (int64_t i = 0; !common.empty() && i < cells.table->size(); ++i) {
    const absl::StatusOr<Column::Values> values = cells.Find(i);
    for (size_t axis = 0; values.ok() && axis < common.size(); ++axis) {
      const int64_t length = values->shape[axis];
      common[axis] =
          common[axis] == kUnknown || common[axis] == length ? length : kVaries;
      if (length == 0) break;
    }
  }
  std::ranges::replace(common, kUnknown, kVaries);
  return cells.column.Permuted(common);
}

// A bad row has -1 or NaN, which is no class. A dtype that has neither gives no
// stack if any row is bad.
absl::StatusOr<std::optional<Tensor>> Stack(const Cells& cells, DType dtype,
                                            Shape shape) {
  const int64_t count = ElementCount(shape);
  shape.insert(shape.begin(), cells.table->size());
  ABSL_ASSIGN_OR_RETURN(const Tensor all, Tensor::Allocate(dtype, shape));
  const std::vector<double> gap(count, IsFloat(dtype) ? NAN : -1);
  for (int64_t i = 0; i < shape[0]; ++i) {
    std::byte* const out = all.mutable_data() + i * count * SizeOf(dtype);
    const absl::StatusOr<Tensor> row = cells.Numbers(i);
    if (row.ok() && row->is_contiguous()) {
      CastElements(row->dtype(), row->data(), dtype, out, count);
    } else if (row.ok()) {
      ABSL_RETURN_IF_ERROR(CastInto(*row, {dtype}, all.Row(i)));
    } else if (IsFloat(dtype) || KindOf(dtype) == DTypeKind::kSigned) {
      CastElements(DType::kFloat64,
                   reinterpret_cast<const std::byte*>(gap.data()), dtype, out,
                   count);
    } else {
      return std::nullopt;
    }
  }
  return all;
}

}  // namespace

internal::RoleClue ClueOf(const std::shared_ptr<const Table>& table,
                          const Column& column, const RemoteOptions& remote) {
  internal::RoleClue clue = {column.name()};
  const Cells cells = {table, column};
  if (column.kind() == Column::Kind::kText) {
    clue.by_type = Role::kText;
  } else if (column.kind() == Column::Kind::kBinary && column.rank() == 0) {
    if (column.members().back() != "bytes" && !StartsAsImage(cells) &&
        !internal::RoleOfLastWord(column.name()))
      return clue;
    clue.by_type = Role::kImage;
    const Files files(cells, remote);
    clue.DescribeFiles(files.size(),
                       [&](int64_t index) { return files.Fetch(index); });
  } else {
    const absl::StatusOr<Tensor> first =
        column.kind() == Column::Kind::kNumber && table->size() > 0
            ? cells.Numbers(0)
            : absl::UnknownError("");
    clue.dtype = column.dtype();
    clue.shape = first.ok() ? first->shape() : Shape(column.rank(), kVaries);
  }
  return clue;
}

absl::StatusOr<FieldSourcePtr> SourceOf(std::shared_ptr<const Table> table,
                                        const Column& column,
                                        const FieldInfo& like,
                                        const ArrowOptions& options) {
  Cells cells = {std::move(table), column};
  const bool is_text = column.kind() == Column::Kind::kText,
             is_binary = column.kind() == Column::Kind::kBinary;
  if (column.kind() == Column::Kind::kUnsupported ||
      column.rank() > (is_binary ? 0
                       : is_text ? 1
                                 : kMaxSampleRank)) {
    return InvalidArgument("the Arrow type ", Quoted(column.format()),
                           column.rank() > 0 ? ", in such lists," : "",
                           " is not read. Leave it out with columns");
  }
  if (is_text != (like.role == Role::kText))
    return InvalidArgument("its type cannot have the role ", NameOf(like.role));
  if (is_text && column.rank() == 0 && column.name() == "label" &&
      options.classes && !options.classes->empty())
    return Classes::Create(std::move(cells), *options.classes);
  if (is_text)
    return std::make_shared<Texts>(
        FieldInfo{.role = Role::kText, .shape = Shape(column.rank(), kVaries)},
        std::move(cells));
  if (is_binary && like.has_pixels()) {
    const FileListPtr files =
        std::make_shared<Files>(std::move(cells), options.photos.remote);
    return like.role == Role::kMask
               ? MaskSource(files, options.masks,
                            options.photos.image.max_pixels,
                            options.photos.image.exif_orientation == true)
               : ImageSource(files, options.photos);
  }

  Shape shape = is_binary ? Shape(1, kVaries) : CommonShape(cells);
  DType dtype = column.dtype();
  std::optional<Tensor> labels;
  if (like.is_label() && like.role == Role::kArray &&
      std::ranges::count(shape, kVaries) == 0) {
    if (shape.empty() && IsInteger(dtype)) dtype = DType::kInt64;
    ABSL_ASSIGN_OR_RETURN(labels, Stack(cells, dtype, shape));
  }
  if (like.is_per_object() && !shape.empty()) shape[0] = kVaries;
  if (like.role == Role::kBoxes && shape.size() == 2 && shape[1] == kVaries)
    shape[1] = 4;
  std::optional<AxisOrder> layout;
  if (shape.size() == 3 && (shape[0] == 1 || shape[0] == 3) && shape[2] > 4)
    layout = AxisOrder::kChannelsFirst;
  ABSL_ASSIGN_OR_RETURN(
      auto adapter, internal::ArrayAdapter::Create(
                        like, dtype, std::move(shape), options.masks, layout));
  return std::make_shared<Arrays>(std::move(cells), std::move(adapter),
                                  std::move(labels));
}

}  // namespace headrace::arrow
