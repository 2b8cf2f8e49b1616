#include "headrace/datasets/arrays.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "headrace/datasets/labels.h"

namespace headrace {
namespace {

// Copies the elements from `axis` on in row-major order, and returns their end.
std::byte* CopyElements(const Tensor& tensor, int axis, const std::byte* from,
                        std::byte* to) {
  if (axis == tensor.rank())
    return std::copy_n(from, tensor.element_size(), to);
  for (int64_t i = 0; i < tensor.shape()[axis]; ++i) {
    to = CopyElements(tensor, axis + 1, from + i * tensor.strides()[axis], to);
  }
  return to;
}

class ArrayDataset final : public Dataset {
 public:
  ArrayDataset(DatasetInfo info, Tensor data, Tensor labels,
               const SampleView& first)
      : Dataset(std::move(info)),
        data_(std::move(data)),
        labels_(std::move(labels)),
        first_(first) {
    // Only the start of a longer sample is prefetched: the CPU's own prefetcher
    // takes over from there.
    constexpr int64_t kLongestPrefetch = 4096;
    if (first.is_contiguous())
      prefetch_bytes_ = std::min(first.spec.byte_size(), kLongestPrefetch);
  }

  absl::Status Read(int64_t index, SampleSlot& slot) const override {
    SampleView view = first_;
    view.data += index * data_.strides()[0];
    slot.Show(view);
    return absl::OkStatus();
  }

  void ReadLabel(int64_t index, std::byte* out) const override {
    const std::byte* label = labels_.data() + index * labels_.strides()[0];
    if (!info().has_class_labels()) {
      CopyElements(labels_, 1, label, out);
      return;
    }
    VisitDType(labels_.dtype(), [&]<class T>(T stored) {
      if constexpr (IsInteger(kDTypeOf<T>)) {
        std::memcpy(&stored, label, sizeof stored);
        const auto wide = static_cast<int64_t>(stored);
        std::memcpy(out, &wide, sizeof wide);
      }
    });
  }

  absl::Span<const std::byte> Prefetch(int64_t index) const override {
    __builtin_prefetch(labels_.data() + index * labels_.strides()[0]);
    return {data_.data() + index * data_.strides()[0], prefetch_bytes_};
  }

 private:
  const Tensor data_;
  const Tensor labels_;
  const SampleView first_;
  size_t prefetch_bytes_ = 0;
};

absl::Status CheckLabels(const Dataset& dataset, DType stored) {
  const DatasetInfo& info = dataset.info();
  if (!info.has_class_labels() ||
      (info.classes.empty() && stored != DType::kUInt64))
    return absl::OkStatus();
  for (int64_t index = 0; index < dataset.size(); ++index) {
    const int64_t label = ClassOf(dataset, index);
    if (label < 0 && stored == DType::kUInt64) {
      return InvalidArgument("labels: sample ", index,
                             " has a label that int64 cannot hold");
    }
    if (!info.classes.empty() &&
        (label < 0 || label >= std::ssize(info.classes))) {
      return InvalidArgument("labels: sample ", index, " has label ", label,
                             ", but there are ", info.classes.size(),
                             " classes");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DatasetPtr> MakeArrayDataset(Tensor data, Tensor labels,
                                            DatasetInfo info) {
  if (data.rank() == 0 || labels.rank() == 0 ||
      data.shape()[0] != labels.shape()[0]) {
    return InvalidArgument("data of shape ", FormatShape(data.shape()),
                           " and labels of shape ", FormatShape(labels.shape()),
                           " must have a first axis of the same size");
  }
  if (info.kind.empty()) info.kind = "arrays";
  info.size = data.shape()[0];
  info.sample_shape.assign(data.shape().begin() + 1, data.shape().end());
  info.sample_dtype = data.dtype();
  info.label_shape.assign(labels.shape().begin() + 1, labels.shape().end());
  const DType stored = labels.dtype();
  info.label_dtype =
      info.label_shape.empty() && IsInteger(stored) ? DType::kInt64 : stored;

  SampleView first{.data = data.data()};
  ABSL_ASSIGN_OR_RETURN(first.spec,
                        SampleSpec::Of(data.dtype(), info.sample_shape));
  std::copy(data.strides().begin() + 1, data.strides().end(),
            first.strides.begin());
  DatasetPtr dataset = std::make_shared<ArrayDataset>(
      std::move(info), std::move(data), std::move(labels), first);
  ABSL_RETURN_IF_ERROR(CheckLabels(*dataset, stored));
  return dataset;
}

}  // namespace headrace
