#ifndef HEADRACE_KERNELS_CROP_BLOCK_PLAN_H_
#define HEADRACE_KERNELS_CROP_BLOCK_PLAN_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "headrace/kernels/crop/crop_rows.h"
#include "headrace/kernels/crop/window.h"

namespace headrace::internal {

// Writes the byte offset of the source element for `count` positions from
// `first`, on an axis of `size`. Past the ends `border` picks the element, and
// a constant border gives kOutside.
void SourceOffsets(int64_t first, int64_t count, int64_t size, Border border,
                   int64_t stride, int64_t* offsets);

// Cuts a window into blocks that a few byte shuffles can gather.
class BlockPlan {
 public:
  // `image` and `window` must outlive the plan.
  BlockPlan(const StridedImage& image, const Window& window);

  // Whether blocks can gather this window. False if its rows are narrower than
  // a block, or the image's columns are far apart.
  bool fits() const;

  // Visits every block of the window. Requires fits(). `first` is where the
  // blocks start in their channel of the window, in elements. A row's last
  // block may overlap the one before it.
  void ForEach(
      absl::FunctionRef<void(const BlockRows&, int64_t channel, int64_t first)>
          visit) const;

 private:
  int64_t PlanColumns(int64_t x, BlockRows& run) const;
  int64_t RecallColumns(int64_t x, BlockRows& run) const;

  const StridedImage& image_;
  const Window& window_;
  const int64_t size_;
  const int64_t per_block_;
  int64_t loads_;
  // The lowest and highest offsets in a row from which a block may load.
  int64_t row_start_;
  int64_t last_load_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_CROP_BLOCK_PLAN_H_
