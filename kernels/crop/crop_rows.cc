#include "headrace/kernels/crop/crop_rows.h"

#include "headrace/kernels/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/crop/crop_rows.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <int kLoads>
void ShuffleWith(const BlockRun& run, const uint8_t* in,
                 const int64_t* row_offsets, int64_t rows,
                 const uint8_t* fill_bytes, uint8_t* out, int64_t out_stride) {
  const hn::FixedTag<uint8_t, kBlockBytes> d;
  const auto pattern0 = hn::Load(d, run.pattern[0]);
  const auto pattern1 = hn::Load(d, run.pattern[1]);
  const auto pattern2 = hn::Load(d, run.pattern[2]);
  const auto pattern3 = hn::Load(d, run.pattern[3]);
  const auto fill = hn::LoadU(d, fill_bytes);
  const auto in_none =
      hn::And(hn::And(pattern0, pattern1), hn::And(pattern2, pattern3));
  const auto border =
      hn::IfThenElseZero(hn::TestBit(in_none, hn::Set(d, kNoByte)), fill);
  const int64_t blocks = run.blocks;
  const int64_t in_step = run.in_step;

  const auto shuffled = [&](const uint8_t* from) HWY_ATTR {
    auto block =
        hn::Or(border, hn::TableLookupBytesOr0(hn::LoadU(d, from), pattern0));
    if (kLoads > 1)
      block = hn::Or(
          block, hn::TableLookupBytesOr0(hn::LoadU(d, from + 16), pattern1));
    if (kLoads > 2)
      block = hn::Or(
          block, hn::TableLookupBytesOr0(hn::LoadU(d, from + 32), pattern2));
    if (kLoads > 3)
      block = hn::Or(
          block, hn::TableLookupBytesOr0(hn::LoadU(d, from + 48), pattern3));
    return block;
  };

  // Every block at a border is a run of one, and small images have no others.
  if (blocks == 1) {
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t offset = row_offsets[row];
      hn::StoreU(offset == kFillRow ? fill : shuffled(in + offset), d,
                 out + row * out_stride);
    }
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t offset = row_offsets[row];
    uint8_t* to = out + row * out_stride;
    if (offset == kFillRow) {
      for (int64_t i = 0; i < blocks; ++i)
        hn::StoreU(fill, d, to + i * kBlockBytes);
    } else {
      HWY_UNROLL(2)
      for (int64_t i = 0; i < blocks; ++i)
        hn::StoreU(shuffled(in + offset + i * in_step), d,
                   to + i * kBlockBytes);
    }
  }
}

void Shuffle(const BlockRun& run, const std::byte* in,
             const int64_t* row_offsets, int64_t rows, const std::byte* fill,
             std::byte* out, int64_t out_stride) {
  static constexpr decltype(&ShuffleWith<1>) kByLoads[] = {
      ShuffleWith<1>, ShuffleWith<2>, ShuffleWith<3>, ShuffleWith<4>};
  kByLoads[run.loads - 1](run, reinterpret_cast<const uint8_t*>(in),
                          row_offsets, rows,
                          reinterpret_cast<const uint8_t*>(fill),
                          reinterpret_cast<uint8_t*>(out), out_stride);
}

}  // namespace
}  // namespace headrace::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::internal {

HWY_EXPORT(Shuffle);

void ShuffleRows(const BlockRun& run, const std::byte* in,
                 const int64_t* row_offsets, int64_t rows,
                 const std::byte* fill, std::byte* out, int64_t out_stride) {
  HEADRACE_DISPATCH(Shuffle)(run, in, row_offsets, rows, fill, out, out_stride);
}

}  // namespace headrace::internal
#endif
