// The interface of every dataset. To write one, fill a DatasetInfo and override
// two methods:
//
//   class Squares : public Dataset {
//    public:
//     Squares() : Dataset({.kind = "squares", .size = 100, .sample_shape = {1},
//                          .sample_dtype = DType::kFloat32}) {}
//     absl::Status Read(int64_t index, SampleSlot& slot) const override {
//       ABSL_ASSIGN_OR_RETURN(
//           std::byte* data, slot.Allocate({DType::kFloat32, 1, {1}}));
//       *reinterpret_cast<float*>(data) = index * index;
//       return absl::OkStatus();
//     }
//     void ReadLabel(int64_t index, std::byte* out) const override {
//       std::memcpy(out, &index, sizeof index);
//     }
//   };
//
// That is a pair of data and label. For named fields, list them in the info,
// and let Read() fill `slot.field(i)` for each; or see readers/fields/.

#ifndef HEADRACE_DATASETS_DATASET_H_
#define HEADRACE_DATASETS_DATASET_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <string_view>
#include "headrace/core/tensor.h"
#include "headrace/datasets/codecs/sample_view.h"
#include "headrace/datasets/codecs/scratch.h"
#include "headrace/datasets/field.h"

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

  // A sample as it is stored. Images are [channels, height, width].
  Shape sample_shape;
  DType sample_dtype = DType::kUInt8;

  OutputDType dtype;

  // Class labels are int64 scalars, which index `classes` if it is not empty.
  Shape label_shape;
  DType label_dtype = DType::kInt64;
  std::vector<std::string> classes;

  // A table's features, by name.
  std::vector<std::string> columns;

  // What the reader found or assumed, for `inspect`: {"delimiter", ";"}.
  std::vector<std::pair<std::string, std::string>> details;

  // True if Fetch() waits for storage. A loader then runs it ahead of time, on
  // threads that are free to wait.
  bool fetches = false;

  // Empty for a pair of data and label. Otherwise `sample_shape` and
  // `sample_dtype` are the first image's, and ReadLabel() serves only to
  // balance and stratify: without such labels, `label_shape` is [0].
  std::vector<FieldInfo> fields;

  // True if Fetch() waits for a network. A loader then keeps many more in
  // flight.
  bool is_remote = false;

  // Advice for when a loader's state is refused as another dataset's.
  std::string state_advice;

  int64_t label_bytes() const {
    return ElementCount(label_shape) * SizeOf(label_dtype);
  }
  bool has_class_labels() const {
    return label_shape.empty() && label_dtype == DType::kInt64;
  }
};

// Where a library looks for a file's orientation. Pillow reads the EXIF or XMP
// of any format, and torchvision only the EXIF of a JPEG or PNG.
enum class ExifReader { kPillow, kTorchvision };

// An image whose size is known and whose pixels are not yet decoded, so that a
// crop can skip decoding the rest.
class DeferredImage {
 public:
  virtual ~DeferredImage() = default;

  // Called at most once, with a region inside the image. The view is that
  // region alone, as [C,H,W], in `scratch` or in memory that this object holds.
  virtual absl::StatusOr<SampleView> Decode(const Region& region,
                                            Scratch& scratch) = 0;

  // A stack of masks may give each one alone, as [1,H,W], so that steps need
  // not hold them all. Such a stack can be decoded more than once.
  virtual std::unique_ptr<DeferredImage> Layer(int64_t /*index*/) const {
    return nullptr;
  }

  // As in SampleView.
  virtual std::optional<bool> has_alpha() const { return std::nullopt; }

  // The EXIF orientation, 1 to 8, that the file states and that Decode() does
  // not apply.
  virtual int PendingOrientation(ExifReader /*reader*/) const { return 1; }
};

namespace internal {

class Runner;

// What a dataset has given for one field.
struct SlotEntry {
  SampleView view;
  std::unique_ptr<DeferredImage> deferred;
  std::vector<std::string> texts;

  bool is_given() const {
    return view.data != nullptr || deferred != nullptr || view.spec.size() == 0;
  }
};

}  // namespace internal

// Where Dataset::Read puts a sample, or each of its fields, by one of
// Allocate(), Show(), Defer() and AddText().
class SampleSlot {
 public:
  // Makes the calls that follow fill this field: `slot.field(1).Show(mask)`.
  SampleSlot& field(size_t position) {
    if (position >= entries_.size()) entries_.resize(position + 1);
    chosen_ = position;
    return *this;
  }

  // Row-major memory for the dataset to fill.
  absl::StatusOr<std::byte*> Allocate(const SampleSpec& spec);

  // Uses existing memory, without a copy: the dataset's own, or that of
  // scratch() or fetched().
  void Show(const SampleView& view) { entries_[chosen_].view = view; }

  void Defer(const SampleSpec& image, std::unique_ptr<DeferredImage> decoder) {
    Show({image});
    entries_[chosen_].deferred = std::move(decoder);
  }

  void AddText(std::string_view text) {
    entries_[chosen_].texts.emplace_back(text);
  }

  // Of what has been put in the field.
  const SampleSpec& spec() const { return entries_[chosen_].view.spec; }

  // What Fetch() gave for this sample.
  const Tensor& fetched() const { return *fetched_; }
  Scratch& scratch() { return scratch_; }

 private:
  friend class Canvas;
  friend class Dataset;
  friend class internal::Runner;

  void Empty(size_t fields);

  std::vector<internal::SlotEntry> entries_ =
      std::vector<internal::SlotEntry>(1);
  size_t chosen_ = 0;
  std::optional<Tensor> fetched_;
  Scratch scratch_;
};

// Random access to labelled samples. Every method may be called from many
// threads at once, with an index in [0, size()). An error names the file.
class Dataset {
 public:
  virtual ~Dataset() = default;

  const DatasetInfo& info() const { return info_; }
  int64_t size() const { return info_.size; }

  // kOutOfRange unless `index` is in the dataset.
  absl::Status CheckIndex(int64_t index) const;

  virtual absl::Status Read(int64_t index, SampleSlot& slot) const = 0;

  // Writes info().label_bytes() bytes, at any alignment.
  virtual void ReadLabel(int64_t index, std::byte* out) const = 0;

  // The part of a read that waits for storage, used if info().fetches. It
  // usually returns a file's bytes, which reach Read() as slot.fetched().
  virtual absl::StatusOr<Tensor> Fetch(int64_t /*index*/) const {
    return Tensor();
  }

  // A hint that Read(index) comes soon. It may return a few kilobytes of the
  // memory that Read will pass to Show(), which a loader then brings into the
  // CPU's cache while it works.
  virtual absl::Span<const std::byte> Prefetch(int64_t /*index*/) const {
    return {};
  }

  // For messages: a file's path, or by default "sample 7".
  virtual std::string SampleName(int64_t index) const;

  // Where the sample came from, byte for byte: its file's path, or its key in a
  // shard. Empty, by default, if it has neither.
  virtual std::string SampleOrigin(int64_t /*index*/) const { return ""; }

  // The same for one field, if it has a file of its own.
  virtual std::string FieldOrigin(int64_t /*index*/, size_t /*field*/) const {
    return "";
  }

  // Fills at least `slot.field(field)`. Override it if that can be done without
  // the others: a list of all labels should read no image.
  virtual absl::Status ReadField(int64_t index, size_t /*field*/,
                                 SampleSlot& slot) const {
    return Load(index, slot);
  }

  // A digest that distinguishes this content from other content of the same
  // kind and size, wherever it is stored. Saved loader states hold it, so it
  // must never change between releases. By default a digest of the labels, or
  // of 2^20 evenly spaced ones if there are more.
  virtual uint64_t Fingerprint() const;

  // Empties `slot`, then reads into it. Calls Fetch() first if need be, unless
  // `fetched` gives its result. Fields that do not suit their roles or each
  // other are kDataLoss.
  absl::Status Load(int64_t index, SampleSlot& slot,
                    const Tensor* fetched = nullptr) const;

 protected:
  explicit Dataset(DatasetInfo info);

 private:
  absl::Status CheckSample(int64_t index, const SampleSlot& slot) const;

  DatasetInfo info_;
};

using DatasetPtr = std::shared_ptr<const Dataset>;

}  // namespace headrace

#endif  // HEADRACE_DATASETS_DATASET_H_
