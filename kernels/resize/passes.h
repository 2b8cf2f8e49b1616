#ifndef HEADRACE_KERNELS_RESIZE_PASSES_H_
#define HEADRACE_KERNELS_RESIZE_PASSES_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/functional/function_ref.h"
#include "headrace/kernels/resize/plan.h"
#include "headrace/kernels/resize/resize_rows.h"

namespace headrace::internal {

// Cuts the scratch memory into parts. Given a null pointer it only adds up
// their sizes, so the same code both sizes the scratch and uses it.
class Parts {
 public:
  explicit Parts(std::byte* memory) : memory_(memory) {}

  template <class T = uint8_t>
  T* Take(int64_t bytes) {
    const int64_t start = std::exchange(used_, used_ + (bytes + 63) / 64 * 64);
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + start);
  }

  bool only_counts() const { return memory_ == nullptr; }
  int64_t used() const { return used_; }

 private:
  std::byte* memory_;
  int64_t used_ = 0;
};

// The horizontal pass of a uint8 resize, and then the vertical one. It keeps
// only the rows that results still need.
class Passes {
 public:
  // Is told of results that Write() can make, until it returns.
  using Ready = absl::FunctionRef<void(int64_t first, int64_t count)>;

  Passes(const ResizePlan& plan, RowOrder order, bool channels_last,
         Parts& parts);

  // Takes the next rows of the source. If they go up, so does `band`.
  void Add(StridedImage band, Ready ready);

  // Writes contiguous rows of the result. Planes are `plane_bytes` apart.
  void Write(int64_t first, int64_t count, std::byte* out,
             int64_t plane_bytes) const;

  int64_t row_bytes() const { return row_bytes_; }

 private:
  bool KeepsRows(const StridedImage& band) const;
  int64_t FirstNeeded(int64_t done) const;
  void Announce(int64_t available, Ready ready);
  uint8_t* MakeRoom();
  void BlendStrip(const StridedImage& band, int64_t top, uint8_t* out) const;
  const std::byte* SourceRow(const StridedImage& band, int64_t y,
                             int64_t channel) const;

  const ResizeLoops loops_ = GetResizeLoops();
  const int64_t channels_, height_, width_;  // Of the result.
  const int64_t planes_, row_bytes_;
  const ColumnSteps steps_;
  const RowOrder order_;
  const bool keeps_width_;
  Taps rows_, columns_;
  // A nearest resize picks its rows first, so that the horizontal pass skips
  // the others.
  const int32_t* picks_ = nullptr;

  // Rows between the passes are counted in the order of their coming.
  // `between_` has those from `start_` to `arrived_`, and a spare one at each
  // end.
  int64_t all_rows_, capacity_, between_stride_;
  int64_t start_ = 0, arrived_ = 0;
  int64_t done_ = 0;  // Results.
  uint8_t* between_;
  // What the vertical pass reads: row `start_` and on.
  StridedImage held_;

  int64_t strip_pixels_;
  uint8_t *strip_, *blended_;
  std::byte* packed_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_RESIZE_PASSES_H_
