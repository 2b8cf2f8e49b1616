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
void CopyWith(const BlockRows& from, uint8_t* out, int64_t out_stride) {
  const hn::FixedTag<uint8_t, kBlockBytes> d;
  const auto pattern0 = hn::Load(d, from.pattern[0]);
  const auto pattern1 = hn::Load(d, from.pattern[1]);
  const auto pattern2 = hn::Load(d, from.pattern[2]);
  const auto pattern3 = hn::Load(d, from.pattern[3]);
  const auto fill = hn::Load(d, reinterpret_cast<const uint8_t*>(from.fill));
  const auto in_none =
      hn::And(hn::And(pattern0, pattern1), hn::And(pattern2, pattern3));
  const auto border =
      hn::IfThenElseZero(hn::TestBit(in_none, hn::Set(d, kNoByte)), fill);
  const auto* in = reinterpret_cast<const uint8_t*>(from.in);
  const int64_t* row_offsets = from.row_offsets;
  const int64_t rows = from.rows, blocks = from.blocks, in_step = from.in_step;

  const auto shuffled = [&](const uint8_t* at) HWY_ATTR {
    auto block =
        hn::Or(border, hn::TableLookupBytesOr0(hn::LoadU(d, at), pattern0));
    if (kLoads > 1)
      block = hn::Or(block,
                     hn::TableLookupBytesOr0(hn::LoadU(d, at + 16), pattern1));
    if (kLoads > 2)
      block = hn::Or(block,
                     hn::TableLookupBytesOr0(hn::LoadU(d, at + 32), pattern2));
    if (kLoads > 3)
      block = hn::Or(block,
                     hn::TableLookupBytesOr0(hn::LoadU(d, at + 48), pattern3));
    return block;
  };

  // A single block is common: each block at a border has its own pattern, and
  // small images have only such blocks.
  if (blocks == 1) {
    HWY_UNROLL(4)
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t offset = row_offsets[row];
      hn::StoreU(offset == kOutside ? fill : shuffled(in + offset), d,
                 out + row * out_stride);
    }
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t offset = row_offsets[row];
    uint8_t* to = out + row * out_stride;
    if (offset == kOutside) {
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

void Copy(const BlockRows& from, std::byte* out, int64_t out_stride) {
  static constexpr decltype(&CopyWith<1>) kByLoads[] = {
      CopyWith<1>, CopyWith<2>, CopyWith<3>, CopyWith<4>};
  kByLoads[from.loads - 1](from, reinterpret_cast<uint8_t*>(out), out_stride);
}

}  // namespace
}  // namespace headrace::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::internal {

HWY_EXPORT(Copy);

void CopyBlockRows(const BlockRows& from, std::byte* out, int64_t out_stride) {
  HEADRACE_DISPATCH(Copy)(from, out, out_stride);
}

}  // namespace headrace::internal
#endif
