// This is the interface of every dataset. To write one, list its fields and
// override Read():
//
//   class Greys : public Dataset {
//    public:
//     Greys()
//         : Dataset({.kind = "greys", .size = 100, .fields = {
//               {"image", Role::kImage, DType::kUInt8, {1, 4, 4}},
//               {"label", Role::kArray, DType::kInt64}}}) {}
//     absl::Status Read(int64_t index, SampleSlot& slot) const override {
//       ABSL_ASSIGN_OR_RETURN(std::byte* pixels,
//                             slot.Allocate({DType::kUInt8, 3, {1, 4, 4}}));
//       std::memset(pixels, index, 16);
//       slot.field(1).SetInteger(index % 10);
//       return absl::OkStatus();
//     }
//   };
//
// readers/fields/fields.h joins files and arrays into a dataset, with no class
// to write.

#ifndef HEADRACE_DATASETS_DATASET_H_
#define HEADRACE_DATASETS_DATASET_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "headrace/core/dtype.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/field.h"
#include "headrace/datasets/slot.h"

namespace headrace {

// What a dataset's images are cast to, after any transform. Unless it was
// stated, it is DefaultDType(), and yields to a dtype that `to_dtype` asks for.
struct OutputDType {
  // NOLINTBEGIN(google-explicit-constructor): it stands in for a DType.
  OutputDType(std::optional<DType> stated = std::nullopt)
      : value(stated.value_or(DefaultDType())), is_stated(stated.has_value()) {}
  OutputDType(DType stated) : value(stated), is_stated(true) {}
  operator DType() const { return value; }
  // NOLINTEND(google-explicit-constructor)

  DType value;
  bool is_stated;
};

struct DatasetInfo {
  std::string kind;   // "mnist".
  std::string split;  // "train", "test" or empty.
  int64_t size = 0;

  // The fields of every sample, of which there is at least one.
  std::vector<FieldInfo> fields;

  OutputDType dtype;

  // The name of each class label, or of each id in the masks.
  std::vector<std::string> classes;

  // A table's features, by name.
  std::vector<std::string> columns;

  // What the reader found or assumed, for `inspect`: {"delimiter", ";"}.
  std::vector<std::pair<std::string, std::string>> details;

  // Whether Fetch() waits for storage. A loader then runs it ahead of time, on
  // threads that are free to wait, and on many more if it waits for a network.
  bool fetches = false;
  bool is_remote = false;

  // Whether Python presents a sample as a tuple of data and label, and not as a
  // dict.
  bool is_pair = false;

  // Advice for when a loader's state is refused as another dataset's.
  std::string state_advice;

  // The position of the field that steps act on first, and that is a batch's
  // `data`. Unless it is given, Dataset's constructor takes the first image. A
  // table gives its features, which are no image.
  std::optional<size_t> primary;

  // Dataset's constructor fills in these two: the position of the field named
  // label or labels, and the stored shape of the primary field.
  std::optional<size_t> label;
  Shape sample_shape;

  // Whether each sample's label is one int64, which indexes any `classes`.
  bool has_class_labels() const {
    return label && fields[*label].role == Role::kArray &&
           fields[*label].shape.empty() &&
           fields[*label].dtype == DType::kInt64;
  }
};

// Random access to samples. Every method may be called from many threads at
// once, with an index in [0, size()). An error names the file.
class Dataset {
 public:
  virtual ~Dataset() = default;

  const DatasetInfo& info() const { return info_; }
  int64_t size() const { return info_.size; }

  // Fails with kOutOfRange unless `index` is in the dataset.
  absl::Status CheckIndex(int64_t index) const;

  // Fills every field of `slot`.
  virtual absl::Status Read(int64_t index, SampleSlot& slot) const = 0;

  // Fills at least `slot.field(field)`. Override it if that can be done without
  // the others: a list of all labels should read no image.
  virtual absl::Status ReadField(int64_t index, size_t /*field*/,
                                 SampleSlot& slot) const {
    return Load(index, slot);
  }

  // Does the part of a read that waits for storage, if info().fetches. The
  // result reaches Read() as slot.fetched().
  virtual absl::StatusOr<Fetched> Fetch(int64_t /*index*/) const {
    return Fetched();
  }

  // Hints that Read(index) comes soon. It may return a few kilobytes of the
  // memory that Read will pass to Show(), which a loader then brings into the
  // CPU's cache while it works.
  virtual absl::Span<const std::byte> Prefetch(int64_t /*index*/) const {
    return {};
  }

  // The sample's name in messages: a file's path, or by default "sample 7".
  virtual std::string SampleName(int64_t index) const;

  // Where the sample came from, byte for byte: its file's path, or its key in a
  // shard. It is empty, by default, if the sample has neither.
  virtual std::string SampleOrigin(int64_t /*index*/) const { return ""; }

  // The path of the field's own file, if it has one.
  virtual std::string FieldOrigin(int64_t /*index*/, size_t /*field*/) const {
    return "";
  }

  // A digest that distinguishes this content from other content of the same
  // kind and size, wherever it is stored. Saved loader states hold it, so it
  // must never change between releases. By default it is DigestOfLabels().
  virtual uint64_t Fingerprint() const { return DigestOfLabels(); }

  // A digest of the labels, or of 2^20 evenly spaced ones if there are more.
  uint64_t DigestOfLabels() const;

  // Empties `slot`, then reads into it. It calls Fetch() first if need be,
  // unless `fetched` is that call's result, which it takes. Fields that do not
  // suit their roles or each other are kDataLoss.
  absl::Status Load(int64_t index, SampleSlot& slot,
                    Fetched* fetched = nullptr) const;

 protected:
  explicit Dataset(DatasetInfo info);

 private:
  absl::Status CheckSample(int64_t index,
                           absl::Span<const SlotEntry> entries) const;

  DatasetInfo info_;
  bool has_annotations_ = false;  // Whether fields must agree with each other.
};

using DatasetPtr = std::shared_ptr<const Dataset>;

}  // namespace headrace

#endif  // HEADRACE_DATASETS_DATASET_H_
