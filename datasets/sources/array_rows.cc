#include <algorithm>

#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/sources/offsets.h"

namespace headrace {

absl::Status ArrayRows::Check() const {
  if (!values_) return absl::OkStatus();
  if (values_->rank() == 0)
    return InvalidArgument("a scalar has no entry for each sample");
  return offsets_ == nullptr
             ? absl::OkStatus()
             : internal::CheckOffsets(*offsets_, values_->shape()[0]);
}

int64_t ArrayRows::size() const {
  if (!values_) return std::ssize(each_);
  return offsets_ == nullptr ? values_->shape()[0] : std::ssize(*offsets_) - 1;
}

Tensor ArrayRows::operator[](int64_t index) const {
  if (!values_) return each_[index];
  if (offsets_ == nullptr) return values_->Row(index);
  const int64_t first = (*offsets_)[index];
  return values_->Slice(0, first, (*offsets_)[index + 1] - first);
}

absl::StatusOr<std::pair<DType, Shape>> ArrayRows::Describe(
    bool any_dtype) const {
  if (values_) {
    Shape shape = values_->shape();
    if (offsets_ == nullptr) {
      shape.erase(shape.begin());
    } else {
      shape[0] = kVaries;
    }
    return std::pair(values_->dtype(), shape);
  }
  if (each_.empty()) return InvalidArgument("there are no samples");
  // The first with elements, or else the one that says most about its shape.
  const Tensor& model =
      *std::ranges::max_element(each_, {}, [](const Tensor& row) {
        return row.size() != 0 ? kMaxRank + 1 : row.rank();
      });
  Shape shape = model.shape();
  for (size_t i = 0; i < each_.size(); ++i) {
    const Tensor& row = each_[i];
    if (row.size() == 0 && !shape.empty() && row.shape() != model.shape()) {
      shape[0] = kVaries;
      continue;
    }
    if (row.rank() != model.rank() ||
        (row.dtype() != model.dtype() && !any_dtype && row.size() != 0)) {
      return InvalidArgument("sample ", i, " is ", headrace::Describe(row),
                             ", but sample ", &model - each_.data(), " is ",
                             headrace::Describe(model));
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (row.shape()[axis] != shape[axis]) shape[axis] = kVaries;
    }
  }
  return std::pair(model.dtype(), shape);
}

}  // namespace headrace
