#include "headrace/kernels/resize/pick.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "headrace/core/buffer_pool.h"
#include "headrace/kernels/resize/resize_rows.h"
#include "headrace/kernels/transpose/copy_gather.h"
#include "headrace/kernels/transpose/copy_rows.h"

namespace headrace::internal {

bool PickingPays(const ResizePlan& plan, const StridedImage& source) {
  if (!plan.filter.is_nearest() || plan.dtype != DType::kUInt8 ||
      (plan.channels > 1 && source.channel_stride != 1))
    return false;
  // Measured: to copy a pixel costs as much as to transpose this many bytes.
  const int64_t pixel_cost =
      std::has_single_bit<uint64_t>(plan.channels) ? 6 : 11;
  const int64_t height = plan.rows.window.count,
                width = plan.columns.window.count;
  return std::max(height, kMaxStripRows) *
             (source.width + width + 2 * kTileColumns) * plan.channels >
         pixel_cost * std::min(height, source.height) * width;
}

absl::Status PickPixels(const ResizePlan& plan, const StridedImage& source,
                        std::byte* out) {
  const int64_t height = plan.rows.window.count,
                width = plan.columns.window.count;
  const int64_t offset_bytes = width * int64_t{sizeof(int64_t)};
  ABSL_ASSIGN_OR_RETURN(
      const Buffer scratch,
      AllocateBuffer(offset_bytes +
                     std::max(TapsBytes(plan.rows, plan.axis_filter()),
                              TapsBytes(plan.columns, plan.axis_filter()))));
  auto* offsets = reinterpret_cast<int64_t*>(scratch.get());
  const auto picks = [&](const ResizeAxis& axis) {
    return ComputeTaps(axis, plan.axis_filter(), scratch.get() + offset_bytes)
        .first;
  };
  const int32_t* columns = picks(plan.columns);
  for (int64_t x = 0; x < width; ++x)
    offsets[x] = columns[x] * source.column_stride;

  const CopyPlane row = {
      .item = plan.channels, .rows = 1, .columns = width, .offsets = offsets};
  const PlaneLoop gather = GatherLoop(row.item);
  const int64_t row_bytes = width * plan.channels;
  const int32_t* rows = picks(plan.rows);  // Overwrites `columns`.
  for (int64_t y = 0; y < height; ++y, out += row_bytes) {
    if (y > 0 && rows[y] == rows[y - 1]) {
      std::memcpy(out, out - row_bytes, row_bytes);
    } else {
      gather(row, source.data + rows[y] * source.row_stride, out);
    }
  }
  return absl::OkStatus();
}

}  // namespace headrace::internal
