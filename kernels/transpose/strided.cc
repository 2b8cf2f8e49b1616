#include "headrace/kernels/transpose/strided.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/transpose/copy_gather.h"
#include "headrace/kernels/transpose/copy_rows.h"

namespace headrace {
namespace {

using internal::CopyPlane;
using internal::PlaneLoop;

constexpr int64_t kBytesPerTask = 1 << 20;
constexpr int64_t kStreamingBytes = 6 << 20;

// Both count items. Gathering by a list of offsets (PlanListed) beats every
// other loop on a tiny plane. On a transposed plane of up to kLongestList
// items, it beats all but TransposeLoop.
constexpr int64_t kTinyPlane = 32, kLongestList = 256;

struct Axis {
  int64_t size = 1, in = 0, out = 0;  // A count and two strides.
};
using Axes = absl::InlinedVector<Axis, 6>;

// The copy's axes, innermost first, without those of size 1, and with
// neighbours merged where the input's and output's strides allow. The first is
// the item: bytes that are contiguous in both.
Axes MergedAxes(const Tensor& tensor, Dims out_strides) {
  Axes axes = {{tensor.element_size(), 1, 1}};
  for (int i = tensor.rank(); i-- > 0;) {
    const int64_t size = tensor.shape()[i], stride = tensor.strides()[i];
    if (size == 1) continue;
    Axis& inner = axes.back();
    if (stride == inner.size * inner.in &&
        out_strides[i] == inner.size * inner.out) {
      inner.size *= size;
    } else {
      axes.push_back({size, stride, out_strides[i]});
    }
  }
  return axes;
}

// A loop over one plane, repeated along the other axes.
class Copier {
 public:
  Copier(const Axes& axes, bool streaming)
      : outer_(axes.begin() + 1, axes.end()) {
    plane_.item = axes[0].size;
    plane_.streaming = streaming;
    // A plane's columns are adjacent in the output, so if no axis is contiguous
    // there, the plane gets a single column.
    if (outer_[0].out != plane_.item)
      outer_.insert(outer_.begin(), {1, 0, plane_.item});
    // Splitting among threads can leave an axis of size 1.
    outer_.erase(
        std::remove_if(outer_.begin() + 1, outer_.end(),
                       [](const Axis& axis) { return axis.size == 1; }),
        outer_.end());
    if (!PlanListed(kTinyPlane) && !PlanFill() && !PlanTranspose() &&
        !(SwapsInnerAxes() && PlanListed(kLongestList)) &&
        !PlanShuffle(/*inner_axes=*/1) && !PlanShuffle(/*inner_axes=*/0))
      PlanGather();
  }

  void Run(const std::byte* in, std::byte* out) const {
    Repeat(outer_.size(), in + in_start_, out + out_start_);
  }

 private:
  // The axis, other than the innermost, along which the input's stride is
  // smallest.
  size_t DensestAxis() const {
    size_t best = 1;
    for (size_t i = 2; i < outer_.size(); ++i) {
      if (outer_[i].in != 0 &&
          std::abs(outer_[i].in) < std::abs(outer_[best].in))
        best = i;
    }
    return best;
  }

  bool SwapsInnerAxes() const {
    return DensestAxis() == 1 &&
           std::abs(AxisAt(1).in) < std::abs(outer_[0].in);
  }

  Axis AxisAt(size_t index) const {
    return index < outer_.size() ? outer_[index] : Axis();
  }

  void SetPlane(const Axis& rows, const Axis& columns) {
    plane_.rows = rows.size;
    plane_.in_row = rows.in;
    plane_.out_row = rows.out;
    plane_.columns = columns.size;
    plane_.in_column = columns.in;
  }

  // Removes from outer_ the axes that the plane now covers: the one at index
  // `rows`, and the innermost `count`.
  void Consume(size_t rows, size_t count) {
    if (rows < outer_.size()) outer_.erase(outer_.begin() + rows);
    outer_.erase(outer_.begin(), outer_.begin() + count);
  }

  // Many tiny planes would cost more in calls than in copying, so the innermost
  // axes become one row, with a list of where its items are.
  bool PlanListed(int64_t most_items) {
    if (outer_.size() < 3 ||
        outer_[0].size * std::max(outer_[1].size, outer_[DensestAxis()].size) >
            most_items)
      return false;
    size_t taken = 0;
    int64_t count = 1;
    offsets_[0] = 0;
    for (; taken + 1 < outer_.size(); ++taken) {
      const Axis& axis = outer_[taken];
      if (axis.out != count * plane_.item || axis.size * count > kLongestList)
        break;
      for (int64_t i = count; i < axis.size * count; ++i)
        offsets_[i] = offsets_[i - count] + axis.in;
      count *= axis.size;
    }
    SetPlane(outer_[taken], {.size = count});
    plane_.offsets = offsets_.data();
    loop_ = internal::GatherLoop(plane_.item);
    Consume(taken, taken);
    return true;
  }

  bool PlanFill() {
    if (outer_[0].in != 0) return false;
    SetPlane(AxisAt(1), outer_[0]);
    loop_ = internal::FillLoop(plane_);
    if (loop_ == nullptr) return false;
    Consume(1, 1);
    return true;
  }

  bool PlanTranspose() {
    const size_t index = DensestAxis();
    Axis rows = AxisAt(index);
    if (std::abs(rows.in) != plane_.item || outer_[0].size < 2) return false;
    // Rows that run backwards in the input are written from the last.
    const int64_t start = rows.in < 0 ? rows.size - 1 : 0;
    if (rows.in < 0) rows = {rows.size, -rows.in, -rows.out};
    SetPlane(rows, outer_[0]);
    loop_ = internal::TransposeLoop(plane_);
    if (loop_ == nullptr) return false;
    in_start_ = -start * rows.in;
    out_start_ = -start * rows.out;
    Consume(index, 1);
    return true;
  }

  // Suits short steps: a mirrored row, every other byte, RGBA to RGB. With one
  // inner axis, that axis becomes part of the item: BGR to RGB.
  bool PlanShuffle(size_t inner_axes) {
    constexpr int64_t kWindow = CopyPlane::kWindow;
    const Axis inner = inner_axes == 1 ? outer_[0] : Axis();
    const Axis columns = AxisAt(inner_axes);
    const int64_t piece = plane_.item, item = inner.size * piece;
    const int64_t reach = (inner.size - 1) * inner.in;
    const int64_t span = std::abs(reach) + piece, step = std::abs(columns.in);
    if (item > kWindow || columns.out != item || span > kWindow || step == 0 ||
        (columns.size - 1) * step + span < kWindow)
      return false;
    const int64_t batch = std::min(kWindow / item, (kWindow - span) / step + 1);
    if (batch * inner.size < 2) return false;

    SetPlane(AxisAt(inner_axes + 1), columns);
    plane_.item = item;
    plane_.batch = static_cast<int>(batch);
    plane_.low = static_cast<int>(std::min<int64_t>(reach, 0));
    plane_.high = static_cast<int>(plane_.low + span - 1);
    const int64_t window =
        columns.in < 0 ? plane_.high + 1 - kWindow : plane_.low;
    uint8_t* source = plane_.sources.data();
    for (int64_t column = 0; column < batch; ++column) {
      for (int64_t i = 0; i < inner.size; ++i) {
        for (int64_t byte = 0; byte < piece; ++byte)
          *source++ = static_cast<uint8_t>(column * columns.in + i * inner.in +
                                           byte - window);
      }
    }
    loop_ = internal::ShuffleLoop();
    Consume(inner_axes + 1, inner_axes + 1);
    return true;
  }

  void PlanGather() {
    size_t index = DensestAxis();
    if (std::abs(AxisAt(index).in) >= std::abs(outer_[0].in)) index = 1;
    SetPlane(AxisAt(index), outer_[0]);
    loop_ = internal::GatherLoop(plane_.item);
    Consume(index, 1);
  }

  void Repeat(size_t depth, const std::byte* in, std::byte* out) const {
    if (depth == 0) return loop_(plane_, in, out);
    const Axis& axis = outer_[depth - 1];
    for (int64_t i = 0; i < axis.size; ++i)
      Repeat(depth - 1, in + i * axis.in, out + i * axis.out);
  }

  Axes outer_;
  CopyPlane plane_ = {};
  std::array<int64_t, kLongestList> offsets_;
  PlaneLoop loop_ = nullptr;
  int64_t in_start_ = 0, out_start_ = 0;
};

// The outermost axis that threads can share without sharing cache lines of
// input, or else the longest.
size_t AxisToSplit(const Axes& axes) {
  size_t longest = axes.size() - 1;
  for (size_t i = axes.size(); i-- > 1;) {
    if (axes[i].size >= 16 && axes[i].size * std::abs(axes[i].in) >= 4096)
      return i;
    if (axes[i].size > axes[longest].size) longest = i;
  }
  return longest;
}

}  // namespace

void CopyStrided(const Tensor& from, std::byte* to, Dims to_strides) {
  const int64_t bytes = from.byte_size();
  if (bytes == 0) return;
  const Axes axes = MergedAxes(from, to_strides);
  const std::byte* in = from.data();
  if (axes.size() == 1) {
    return ParallelFor(bytes, kBytesPerTask, [&](int64_t begin, int64_t end) {
      std::memcpy(to + begin, in + begin, end - begin);
    });
  }
  if (bytes < 2 * kBytesPerTask)
    return Copier(axes, /*streaming=*/false).Run(in, to);

  const size_t split = AxisToSplit(axes);
  const Axis& axis = axes[split];
  ParallelFor(axis.size, 1 + kBytesPerTask / (bytes / axis.size),
              [&](int64_t begin, int64_t end) {
                Axes part = axes;
                part[split].size = end - begin;
                Copier(part, bytes >= kStreamingBytes)
                    .Run(in + begin * axis.in, to + begin * axis.out);
              });
}

}  // namespace headrace
