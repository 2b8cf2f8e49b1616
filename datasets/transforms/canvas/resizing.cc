#include "headrace/datasets/transforms/canvas/resizing.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "headrace/core/tensor.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/resize/band_resizer.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace::internal {
namespace {

// One thread's rows of the result.
struct Part {
  ResizePlan plan;
  Interval source;  // Among the rows of the whole plan's source.
  BandResizer::Output out;
  std::byte* scratch;
};

int64_t MostParts(const ResizePlan& plan) {
  const int64_t rows = plan.rows.window.count;
  // With few results to a part, most of its source is its neighbours' too.
  return std::min(rows / 16, PartsFor(std::max(plan.SourceRows().count, rows),
                                      std::max(plan.SourceColumns().count,
                                               plan.columns.window.count)));
}

absl::StatusOr<std::vector<Part>> Divide(const ResizePlan& whole,
                                         RowOrder order,
                                         const ThreadShare& share,
                                         Scratch& scratch, std::byte* out) {
  const auto [first, height] = whole.rows.window;
  const int64_t width = whole.columns.window.count,
                origin = whole.SourceRows().first;
  std::vector<Part> parts;
  for (int64_t i = 0; i < share.parts(); ++i) {
    const int64_t top = share.Start(i, height);
    ResizePlan plan = whole;
    plan.rows.window = {first + top, share.Start(i + 1, height) - top};
    const Interval source = plan.SourceRows();
    ABSL_ASSIGN_OR_RETURN(
        std::byte* const memory,
        scratch.Allocate(BandResizer::ScratchBytes(plan, order)));
    parts.push_back({plan,
                     {source.first - origin, source.count},
                     {.data = out + top * width, .plane_bytes = height * width},
                     memory});
  }
  return parts;
}

// For a plan in the frame of the stored rows.
absl::StatusOr<bool> ResizeStored(const ResizePlan& plan, Bands& bands,
                                  const Bands::Turn& turn, Scratch& scratch,
                                  std::byte* out) {
  const ThreadShare share(bands.can_share() ? MostParts(plan) : 1);
  const RowOrder order = turn.rows_reversed ? RowOrder::kUp : RowOrder::kDown;
  ABSL_ASSIGN_OR_RETURN(const std::vector<Part> parts,
                        Divide(plan, order, share, scratch, out));
  const int64_t height = plan.SourceRows().count,
                width = plan.SourceColumns().count,
                band_rows = BandResizer::BandRows();
  const auto first_row = [&](const Part& part) {
    return turn.rows_reversed ? height - part.source.first - part.source.count
                              : part.source.first;
  };
  const int64_t work_bytes = bands.WorkBytes(),
                each = work_bytes +
                       ((band_rows * width * 3 + BandSink::kSpareBytes) & ~63);
  ABSL_ASSIGN_OR_RETURN(std::byte* const memory,
                        scratch.Allocate(share.parts() * each));
  if (share.parts() > 1)
    bands.Prepare(share,
                  std::max(first_row(parts.front()), first_row(parts.back())));
  std::atomic<bool> is_usual = true;
  share.Run([&](int64_t i) {
    const Part& part = parts[i];
    BandResizer resizer(part.plan, order, part.scratch, part.out);
    std::byte *const work = memory + i * each, *const rows = work + work_bytes;
    const auto take = [&](int64_t count) {
      resizer.Add({.data = rows + (turn.columns_reversed ? 3 * (width - 1) : 0),
                   .channels = 3,
                   .height = count,
                   .width = width,
                   .channel_stride = 1,
                   .row_stride = 3 * width,
                   .column_stride = turn.columns_reversed ? -3 : 3});
    };
    if (!bands.Read(first_row(part), part.source.count, work,
                    {reinterpret_cast<uint8_t*>(rows), band_rows, take}))
      is_usual = false;
  });
  return is_usual.load();
}

}  // namespace

absl::Status ResizePixels(const ResizePlan& plan, const StridedImage& source,
                          Scratch& scratch, std::byte* out) {
  if (!plan.TakesBands()) {
    ABSL_ASSIGN_OR_RETURN(std::byte* const work,
                          scratch.Allocate(plan.ScratchBytes()));
    plan.Run(source, work, out, /*channels_last=*/false);
    return absl::OkStatus();
  }
  const ThreadShare share(MostParts(plan));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Part> parts,
                        Divide(plan, RowOrder::kWhole, share, scratch, out));
  share.Run([&](int64_t i) {
    const Part& part = parts[i];
    StridedImage rows = source;
    rows.data += part.source.first * rows.row_stride;
    rows.height = part.source.count;
    BandResizer(part.plan, RowOrder::kWhole, part.scratch, part.out).Add(rows);
  });
  return absl::OkStatus();
}

absl::Status ResizeElements(const ResizePlan& plan, const StridedImage& source,
                            Scratch& scratch, std::byte* out) {
  ABSL_ASSIGN_OR_RETURN(std::byte* const work,
                        scratch.Allocate(plan.ScratchBytes()));
  const int64_t plane =
      plan.rows.window.count * plan.columns.window.count * plan.channels;
  for (int64_t c = 0; c < source.channels; ++c) {
    plan.Run({source.data + c * source.channel_stride, 1, plan.channels,
              source.height, source.width, 1, source.row_stride,
              source.column_stride},
             work, out + c * plane, /*channels_last=*/true);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> ResizeBands(const ResizePlan& plan, Bands& bands,
                                 const Bands::Turn& turn, Scratch& scratch,
                                 std::byte* out) {
  if (!turn.transposed) return ResizeStored(plan, bands, turn, scratch, out);
  // A photo that is stored on its side is turned once it has been resized.
  const int64_t height = plan.rows.window.count,
                width = plan.columns.window.count;
  ABSL_ASSIGN_OR_RETURN(std::byte* const sideways,
                        scratch.Allocate(3 * height * width));
  ABSL_ASSIGN_OR_RETURN(
      const bool is_usual,
      ResizeStored(plan.Transposed(), bands, turn, scratch, sideways));
  if (is_usual)
    CopyToRowMajor(Tensor::Wrap(sideways, DType::kUInt8, {3, height, width},
                                {height * width, 1, height})
                       .value(),
                   out);
  return is_usual;
}

}  // namespace headrace::internal
