#include "headrace/datasets/readers/cifar.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/codecs/pickle/pickle.h"
#include "headrace/datasets/readers/classic/labelled_images.h"
#include "headrace/datasets/readers/discovery/locate.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

constexpr int64_t kSide = 32;
constexpr int64_t kImageBytes = 3 * kSide * kSide;

// Where a variant of CIFAR keeps the labels that are asked for.
struct Format {
  std::string_view pickle_key;
  int label_bytes;  // Before each binary record's pixels.
  int label_offset;
  int classes;
};

struct Batch {
  Tensor images;  // [N,3,32,32], of any strides.
  Tensor labels;
};

// Pickle protocols 0 and 1 have no signature, and start with a dict's opcode. A
// binary CIFAR file cannot: it starts with a label below 20.
bool IsPickle(std::string_view head) {
  return Sniff(head).content == Content::kPickle || head.starts_with("(d") ||
         head.starts_with('}');
}

absl::StatusOr<Tensor> AsImages(const Tensor& data) {
  const Shape& shape = data.shape();
  const Strides& strides = data.strides();
  const auto has = [&](Dims image) {
    return data.dtype() == DType::kUInt8 && data.rank() > 0 &&
           Dims(shape).subspan(1) == image;
  };
  if (has({3, kSide, kSide})) return data;
  if (has({kImageBytes})) {
    return data.View({shape[0], 3, kSide, kSide},
                     {strides[0], strides[1] * kSide * kSide,
                      strides[1] * kSide, strides[1]});
  }
  if (has({kSide, kSide, 3}))
    return data.View({shape[0], 3, kSide, kSide},
                     {strides[0], strides[3], strides[1], strides[2]});
  return DataLoss("expected 'data' of uint8 [N,3072], found ", Describe(data));
}

absl::StatusOr<Batch> ParsePickled(const Tensor& bytes, const Format& format) {
  ABSL_ASSIGN_OR_RETURN(const Pickle pickle, Pickle::Parse(bytes));
  const PickleObject* data = pickle.root().Find("data");
  const PickleObject* labels = pickle.root().Find(format.pickle_key);
  if (data == nullptr || data->kind != PickleObject::kArray)
    return DataLoss("the pickle has no array named 'data'");
  if (labels == nullptr)
    return DataLoss("the pickle has no ", Quoted(format.pickle_key));
  ABSL_ASSIGN_OR_RETURN(Tensor images, AsImages(*data->array));
  if (labels->kind == PickleObject::kArray)
    return Batch{std::move(images), *labels->array};

  std::vector<int64_t> values;
  for (const PickleObject* label : labels->items) {
    if (label->kind != PickleObject::kInt)
      return DataLoss("label ", values.size(), " is not an integer");
    values.push_back(label->integer);
  }
  ABSL_ASSIGN_OR_RETURN(
      Tensor list, Tensor::FromValues<int64_t>({std::ssize(values)}, values));
  return Batch{std::move(images), std::move(list)};
}

absl::StatusOr<Batch> ParseRecords(const Tensor& bytes, const Format& format) {
  const int64_t record = format.label_bytes + kImageBytes,
                count = bytes.size() / record;
  if (bytes.size() % record != 0) {
    return DataLoss("cut off, or of another dataset: its ", bytes.size(),
                    " bytes are not whole records of ", record);
  }
  return Batch{
      bytes.View({count, 3, kSide, kSide}, {record, kSide * kSide, kSide, 1},
                 format.label_bytes),
      bytes.View({count}, {record}, format.label_offset)};
}

absl::StatusOr<Batch> ReadBatch(const StoredFile& file, const Format& format) {
  ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head());
  // Pixels can match any signature, so a file of binary records is recognised
  // by its first byte, a label.
  constexpr uint8_t kFirstLabels = 20;
  const bool is_records =
      !head.empty() && (static_cast<uint8_t>(head[0]) < kFirstLabels ||
                        Sniff(head).content == Content::kBinary);
  if (!IsPickle(head) &&
      (!is_records || Sniff(head).content == Content::kWebPage))
    return WrongContent(file.name(), "a CIFAR batch", head);
  ABSL_ASSIGN_OR_RETURN(const InputFile content, file.Open());
  ABSL_ASSIGN_OR_RETURN(const Tensor bytes, content.ReadAll());
  absl::StatusOr<Batch> batch = IsPickle(head) ? ParsePickled(bytes, format)
                                               : ParseRecords(bytes, format);
  if (!batch.ok()) return WithContext(batch.status(), file.name());
  ABSL_ASSIGN_OR_RETURN(batch->labels, CheckedLabels(batch->labels, file.name(),
                                                     batch->images.shape()[0],
                                                     "it", format.classes));
  return batch;
}

// Each batch is dropped once it is copied, so the whole is never held twice.
absl::StatusOr<Batch> Join(std::vector<Batch> batches) {
  if (batches.size() == 1 && batches[0].images.Row(0).is_contiguous())
    return batches[0];
  int64_t count = 0;
  for (const Batch& batch : batches) count += batch.labels.size();
  ABSL_ASSIGN_OR_RETURN(const Tensor bytes, AllocateBytes(count * kImageBytes));
  ABSL_ASSIGN_OR_RETURN(Tensor labels,
                        Tensor::Allocate(DType::kInt64, {count}));
  int64_t done = 0;
  for (Batch& batch : batches) {
    CopyToRowMajor(batch.images, bytes.mutable_data() + done * kImageBytes);
    std::ranges::copy(batch.labels.values<int64_t>(),
                      labels.mutable_values<int64_t>().begin() + done);
    done += batch.labels.size();
    batch = {};
  }
  return Batch{bytes.View({count, 3, kSide, kSide},
                          {kImageBytes, kSide * kSide, kSide, 1}),
               std::move(labels)};
}

absl::StatusOr<DatasetPtr> ReadBatches(FoundFiles found, const Format& format,
                                       DatasetInfo info) {
  std::vector<Batch> batches;
  for (const StoredFile& file : found.needed) {
    ABSL_ASSIGN_OR_RETURN(batches.emplace_back(), ReadBatch(file, format));
  }
  info.details = {{found.needed.size() == 1 ? "file" : "first file",
                   found.needed[0].name()}};
  // The members of a compressed tar share the batches' memory, and would keep
  // Join() from freeing it.
  found = {};
  ABSL_ASSIGN_OR_RETURN(Batch all, Join(std::move(batches)));
  return MakeArrayDataset(std::move(all.images), std::move(all.labels),
                          std::move(info));
}

// The binary version's names are the Python version's with ".bin".
FileQuery Query(std::string_view kind, Split split,
                const std::vector<std::string>& train, const std::string& test,
                std::vector<std::string> extras) {
  FileQuery query{.kind = kind, .extras = std::move(extras)};
  for (const char* suffix : {".bin", ""}) {
    std::vector<std::string> wanted = train, other = {test + suffix};
    for (std::string& name : wanted) name += suffix;
    if (split == Split::kTest) std::swap(wanted, other);
    query.layouts.push_back(std::move(wanted));
    query.siblings.insert(query.siblings.end(), other.begin(), other.end());
  }
  return query;
}

// Reads the class names, from the text file `key`.txt or else from the entry
// `key` of the pickle "meta".
absl::StatusOr<std::vector<std::string>> ReadClasses(const FoundFiles& found,
                                                     const std::string& key,
                                                     int count) {
  auto file = found.by_key.find(NameKey(key + ".txt"));
  if (file == found.by_key.end()) file = found.by_key.find("meta");
  if (file == found.by_key.end()) return NumberedClasses(count);
  const std::string& name = file->second.name();
  ABSL_ASSIGN_OR_RETURN(const InputFile content,
                        file->second.Open(/*stated_size=*/4096));
  ABSL_ASSIGN_OR_RETURN(const Tensor bytes, content.ReadAll());

  std::vector<std::string> classes;
  if (IsPickle(AsText(bytes))) {
    const absl::StatusOr<Pickle> pickle = Pickle::Parse(bytes);
    if (!pickle.ok()) return WithContext(pickle.status(), name);
    const PickleObject* list = pickle->root().Find(key);
    if (list == nullptr) return NumberedClasses(count);
    if (std::ssize(list->items) != count)
      return DataLoss(name, ": expected ", count, " class names, found ",
                      list->items.size());
    for (const PickleObject* item : list->items)
      classes.push_back(Printable(item->text.substr(0, 256)));
    return classes;
  }
  if (Sniff(AsText(bytes)).content != Content::kText)
    return WrongContent(name, "class names", AsText(bytes));
  for (const std::string_view line :
       absl::StrSplit(absl::StripPrefix(AsText(bytes), "\xef\xbb\xbf"),
                      absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    classes.push_back(Printable(absl::StripAsciiWhitespace(line)));
  }
  if (std::ssize(classes) != count)
    return DataLoss(name, ": expected ", count, " class names, found ",
                    classes.size());
  return classes;
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenCifar10(const std::string& path,
                                       const Cifar10Options& options) {
  const Split split = ChooseSplit(options.mode, path);
  ABSL_ASSIGN_OR_RETURN(
      FoundFiles found,
      FindFiles(path,
                Query("cifar10", split,
                      {"data_batch_1", "data_batch_2", "data_batch_3",
                       "data_batch_4", "data_batch_5"},
                      "test_batch", {"batches.meta", "batches.meta.txt"})));
  return ReadBatches(std::move(found), {"labels", 1, 0, 10},
                     InfoOf("cifar10", split, options.dtype,
                            {"airplane", "automobile", "bird", "cat", "deer",
                             "dog", "frog", "horse", "ship", "truck"}));
}

absl::StatusOr<DatasetPtr> OpenCifar100(const std::string& path,
                                        const Cifar100Options& options) {
  const Split split = ChooseSplit(options.mode, path);
  ABSL_ASSIGN_OR_RETURN(
      FoundFiles found,
      FindFiles(path, Query("cifar100", split, {"train"}, "test",
                            {"meta", "fine_label_names.txt",
                             "coarse_label_names.txt"})));
  const Format format = options.labels == CifarLabels::kFine
                            ? Format{"fine_labels", 2, 1, 100}
                            : Format{"coarse_labels", 2, 0, 20};
  ABSL_ASSIGN_OR_RETURN(
      std::vector<std::string> classes,
      ReadClasses(found, absl::StrCat(NameOf(options.labels), "_label_names"),
                  format.classes));
  return ReadBatches(
      std::move(found), format,
      InfoOf("cifar100", split, options.dtype, std::move(classes)));
}

Reader Cifar10Reader() {
  return MakeReader<Cifar10Options, OpenCifar10>(
      "cifar10", "Colour images of 10 classes, 32x32.");
}
Reader Cifar100Reader() {
  return MakeReader<Cifar100Options, OpenCifar100>(
      "cifar100", "Colour images of 100 classes in 20 groups, 32x32.");
}

}  // namespace headrace
