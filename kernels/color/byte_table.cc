#include "headrace/kernels/color/byte_table.h"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/color/byte_table.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

void MapByteRow(const ByteTable& table, const uint8_t* in, int64_t count,
                uint8_t* out) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // A shuffle looks up the low four bits, and gives 0 for a negative byte. So
  // each value takes the XOR of its own sixteenth of the table and those before
  // it in its half, each of which holds its difference from the last.
  ByteTable steps = table;
  for (int i = 0; i < 256; ++i) {
    if (i % 128 >= 16) steps[i] ^= table[i - 16];
  }
  const hn::ScalableTag<uint8_t> d;
  const hn::RebindToSigned<decltype(d)> di;
  ForEachVector(
      d, count, [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
        auto low = hn::BitCast(di, load(in + i));
        auto high = hn::Xor(low, hn::Set(di, -128));
        auto result = hn::Zero(d);
        HWY_UNROLL(8)
        for (int at = 0; at < 128; at += 16) {
          result = hn::Xor3(
              result,
              hn::TableLookupBytesOr0(hn::LoadDup128(d, &steps[at]),
                                      hn::BitCast(d, low)),
              hn::TableLookupBytesOr0(hn::LoadDup128(d, &steps[at + 128]),
                                      hn::BitCast(d, high)));
          low = hn::SaturatedSub(low, hn::Set(di, 16));
          high = hn::SaturatedSub(high, hn::Set(di, 16));
        }
        store(result, out + i);
      });
#else
  // SSE2 has no such shuffle, and Arm's gives 0 for other indices too.
  for (int64_t i = 0; i < count; ++i) out[i] = table[in[i]];
#endif
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(MapByteRow);

void MapBytes(const ByteTable& table, const uint8_t* in, int64_t count,
              uint8_t* out) {
  HEADRACE_DISPATCH(MapByteRow)(table, in, count, out);
}

}  // namespace headrace
#endif
