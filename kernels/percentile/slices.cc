#include "headrace/kernels/percentile/slices.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "headrace/kernels/percentile/key_rows.h"

namespace headrace::percentile {
namespace {

// A broadcast axis counts as the farthest, because it is a poor inner loop.
int64_t Distance(int64_t stride) {
  return stride == 0 ? std::numeric_limits<int64_t>::max() : std::abs(stride);
}

}  // namespace

void Walk::Append(int64_t size, int64_t stride) {
  if (size == 1) return;
  if (size_ == 1 || run_.stride == size * stride) {
    run_ = {run_.size * size, stride};
  } else {
    outer_.push_back(run_);
    run_ = {size, stride};
  }
  size_ *= size;
}

int64_t Walk::OffsetOnManyAxes(int64_t index) const {
  int64_t offset = index % run_.size * run_.stride;
  index /= run_.size;
  for (size_t i = outer_.size() - 1; i > 0; --i) {
    offset += index % outer_[i].size * outer_[i].stride;
    index /= outer_[i].size;
  }
  return offset + index * outer_[0].stride;
}

Slices::Slices(const Tensor& tensor, const AxisSet& reduced, Order order)
    : dtype_(tensor.dtype()), data_(tensor.data()) {
  struct Axis {
    int64_t size, stride, result_stride;
    int index;
  };
  absl::InlinedVector<Axis, 6> axes(tensor.rank());
  int64_t result_stride = 1;
  for (int i = tensor.rank() - 1; i >= 0; --i) {
    Axis& axis = axes[i] = {tensor.shape()[i], tensor.strides()[i],
                            reduced[i] ? 0 : result_stride, i};
    if (!reduced[i]) result_stride *= axis.size;
    if (axis.size == 1) axis.stride = 0;
    if (order == Order::kMemory && axis.stride < 0) {
      data_ += (axis.size - 1) * axis.stride;
      first_result_ += (axis.size - 1) * axis.result_stride;
      axis.stride = -axis.stride;
      axis.result_stride = -axis.result_stride;
    }
  }
  if (order == Order::kMemory) {
    std::ranges::sort(axes, [](const Axis& a, const Axis& b) {
      return a.stride == b.stride ? a.index < b.index
                                  : Distance(a.stride) > Distance(b.stride);
    });
  }
  for (const Axis& axis : axes) {
    if (reduced[axis.index]) {
      elements_.Append(axis.size, axis.stride);
    } else {
      starts_.Append(axis.size, axis.stride);
      results_.Append(axis.size, axis.result_stride);
    }
  }

  // Also read across slices if their runs are too short for a vector, unless
  // each slice is one run that ends where the next starts.
  constexpr int64_t kShortRun = 8;
  const bool joined = elements_.run_length() == length() &&
                      starts_.run_stride() == length() * elements_.run_stride();
  interleaved_ =
      count() > 1 &&
      (Distance(starts_.run_stride()) < Distance(elements_.run_stride()) ||
       (!joined &&
        elements_.run_length() < std::min(kShortRun, starts_.run_length())));
}

template <class Key>
bool Slices::Load(bool as_columns, Range panel, Range elements, Key* keys,
                  int64_t pitch) const {
  const Walk& rows = as_columns ? elements_ : starts_;
  const Walk& columns = as_columns ? starts_ : elements_;
  const Range row_range = as_columns ? elements : panel;
  const Range column_range = as_columns ? panel : elements;
  bool has_nan = false;
  rows.ForEachRun(row_range.first, row_range.count,
                  [&](int64_t row_offset, int64_t row, int64_t height) {
                    columns.ForEachRun(
                        column_range.first, column_range.count,
                        [&](int64_t offset, int64_t column, int64_t width) {
                          const Grid grid = {data_ + row_offset + offset,
                                             height, rows.run_stride(), width,
                                             columns.run_stride()};
                          has_nan |= LoadKeys(
                              dtype_, grid, keys + row * pitch + column, pitch);
                        });
                  });
  return has_nan;
}

// Loads rows where columns are wanted, or the reverse, and transposes them, in
// parts that fit the L1 cache.
template <class Key>
bool Slices::LoadTransposed(bool as_columns, Range panel, Range elements,
                            Key* keys, int64_t pitch) const {
  constexpr int64_t kStaged = 4096;
  alignas(64) Key staged[kStaged + kTransposeStep];
  const int64_t padded_width =
      (panel.count + kTransposeStep - 1) & -kTransposeStep;
  const int64_t step = kStaged / padded_width & -kTransposeStep;
  bool has_nan = false;
  for (int64_t done = 0; done < elements.count; done += step) {
    const Range part = {elements.first + done,
                        std::min(step, elements.count - done)};
    if (as_columns) {
      has_nan |= Load(false, panel, part, staged, part.count);
      TransposeKeys(staged, panel.count, part.count, keys + done * pitch,
                    pitch);
    } else {
      has_nan |= Load(true, panel, part, staged, panel.count);
      TransposeKeys(staged, part.count, panel.count, keys + done, pitch);
    }
  }
  return has_nan;
}

template <class Key>
bool Slices::LoadAsRows(Range panel, Range elements, Key* keys,
                        int64_t pitch) const {
  return interleaved_ && panel.count > 1
             ? LoadTransposed(false, panel, elements, keys, pitch)
             : Load(false, panel, elements, keys, pitch);
}

template <class Key>
bool Slices::LoadAsColumns(Range panel, Range elements, Key* keys,
                           int64_t pitch) const {
  return interleaved_ ? Load(true, panel, elements, keys, pitch)
                      : LoadTransposed(true, panel, elements, keys, pitch);
}

template bool Slices::LoadAsRows(Range, Range, int32_t*, int64_t) const;
template bool Slices::LoadAsRows(Range, Range, int64_t*, int64_t) const;
template bool Slices::LoadAsColumns(Range, Range, int32_t*, int64_t) const;
template bool Slices::LoadAsColumns(Range, Range, int64_t*, int64_t) const;

}  // namespace headrace::percentile
