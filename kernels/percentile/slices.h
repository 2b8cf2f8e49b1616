// A tensor seen as equally long slices, and loading them as keys.

#ifndef HEADRACE_KERNELS_PERCENTILE_SLICES_H_
#define HEADRACE_KERNELS_PERCENTILE_SLICES_H_

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"

#include "headrace/core/dtype.h"
#include "headrace/core/shape.h"
#include "headrace/core/tensor.h"

namespace headrace::percentile {

using AxisSet = std::bitset<kMaxRank>;

// Maps a row-major index over some axes to an offset.
class Walk {
 public:
  // Adds an innermost axis, and merges it with the last if it can.
  void Append(int64_t size, int64_t stride);

  int64_t size() const { return size_; }
  int64_t run_length() const { return run_.size; }
  int64_t run_stride() const { return run_.stride; }

  int64_t Offset(int64_t index) const {
    return outer_.empty() ? index * run_.stride : OffsetOnManyAxes(index);
  }

  // Splits `count` indices from `first` into runs along the innermost axis, and
  // calls `visit(offset, indices before the run, length)`.
  template <class Visitor>
  void ForEachRun(int64_t first, int64_t count, Visitor&& visit) const {
    int64_t room = outer_.empty() ? count : run_.size - first % run_.size;
    for (int64_t done = 0; done < count; room = run_.size) {
      const int64_t length = std::min(room, count - done);
      visit(Offset(first + done), done, length);
      done += length;
    }
  }

 private:
  struct Axis {
    int64_t size, stride;
  };

  int64_t OffsetOnManyAxes(int64_t index) const;

  absl::InlinedVector<Axis, 3> outer_;
  Axis run_ = {1, 0};
  int64_t size_ = 1;
};

struct Range {
  int64_t first, count;
};

// The most slices that are loaded together.
inline constexpr int64_t kWidestPanel = 256;

class Slices {
 public:
  enum class Order {
    kMemory,  // Whatever numbering of slices and elements reads fastest.
    kIndex,   // Row-major, so that it agrees between tensors of one shape.
  };

  // `tensor` is real and not empty, and outlives this.
  Slices(const Tensor& tensor, const AxisSet& reduced,
         Order order = Order::kMemory);

  DType dtype() const { return dtype_; }
  const std::byte* data() const { return data_; }
  int64_t count() const { return starts_.size(); }
  int64_t length() const { return elements_.size(); }

  // In bytes: from data() to each slice, and from there to each element.
  const Walk& starts() const { return starts_; }
  const Walk& elements() const { return elements_; }

  // In elements: from the result of slice 0 to that of each slice.
  const Walk& results() const { return results_; }
  int64_t first_result() const { return first_result_; }
  int64_t ResultIndex(int64_t slice) const {
    return first_result_ + results_.Offset(slice);
  }

  // Whether to read across neighbouring slices, rather than along each.
  bool interleaved() const { return interleaved_; }

  // Each loads the keys of some `elements` of a `panel` of slices, and returns
  // whether it met NaN. Unless the panel is one slice loaded as a row, `pitch`
  // is a multiple of kTransposeStep, and rows may be written up to the next
  // such multiple.
  template <class Key>
  bool LoadAsRows(Range panel, Range elements, Key* keys, int64_t pitch) const;
  template <class Key>
  bool LoadAsColumns(Range panel, Range elements, Key* keys,
                     int64_t pitch) const;

 private:
  template <class Key>
  bool Load(bool as_columns, Range panel, Range elements, Key* keys,
            int64_t pitch) const;
  template <class Key>
  bool LoadTransposed(bool as_columns, Range panel, Range elements, Key* keys,
                      int64_t pitch) const;

  DType dtype_;
  const std::byte* data_;
  Walk starts_, elements_, results_;
  int64_t first_result_ = 0;
  bool interleaved_;
};

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_SLICES_H_
