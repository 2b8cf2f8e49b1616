#ifndef HEADRACE_KERNELS_RESIZE_BAND_RESIZER_H_
#define HEADRACE_KERNELS_RESIZE_BAND_RESIZER_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "headrace/kernels/resize/passes.h"
#include "headrace/kernels/resize/plan.h"

namespace headrace::internal {

// Runs a plan whose TakesBands() holds, on a source that may come a few rows at
// a time.
class BandResizer {
 public:
  // [H,W,C], or planes that are `plane_bytes` apart.
  struct Output {
    std::byte* data = nullptr;
    bool channels_last = false;
    int64_t plane_bytes = 0;
  };

  // Bands of this height waste no work.
  static int64_t BandRows() { return GetResizeLoops().strip_rows; }

  static int64_t ScratchBytes(const ResizePlan& plan, RowOrder order);

  // `scratch` is 64-byte aligned.
  BandResizer(const ResizePlan& plan, RowOrder order, std::byte* scratch,
              const Output& out);

  // Takes the next of the plan's SourceRows(), in the order of their coming,
  // and writes the results that they complete. All bands have the same strides.
  void Add(const StridedImage& band);

 private:
  void Start(bool is_interleaved);
  void Finish(const Passes& passes, int64_t first, int64_t count) const;
  void PassOn(int64_t first, int64_t count, bool is_mirrored);

  const ResizePlan plan_;
  const RowOrder order_;
  const Output out_;
  Parts parts_;
  std::optional<Passes> first_;

  // If the vertical pass is first, `first_` does it alone, and its results
  // gather in a strip for `second_`.
  std::optional<Passes> second_;
  std::byte* gathered_ = nullptr;
  StridedImage strip_;
  int64_t passed_on_ = 0;
};

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_RESIZE_BAND_RESIZER_H_
