#include "headrace/kernels/pad/pad_rows.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pad/pad_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/memory.h"
#include "headrace/kernels/simd/unaligned-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::RowRecipe;
using Window = hn::FixedTag<uint8_t, RowRecipe::kWindow>;

// The CPU's own prefetcher starts anew on each page.
constexpr int64_t kAhead = 2048;

// The body is at least one vector of D.
template <bool kConstant, class D>
void RowsOf(D d, const RowRecipe& recipe, const std::byte* in,
            int64_t in_stride, std::byte* out, int64_t out_stride,
            int64_t rows) {
  const Window window;
  const RowRecipe::Move* const first = recipe.moves.data();
  const RowRecipe::Move* const end = first + recipe.moves.size();
  const int64_t lanes = hn::Lanes(d), body_at = recipe.body_at,
                last = recipe.body_bytes - lanes;
  for (int64_t row = 0; row < rows; ++row, in += in_stride, out += out_stride) {
    for (const RowRecipe::Move* move = first; move != end; ++move) {
      auto bytes = hn::LoadU(window, move->bytes.data());
      if constexpr (!kConstant)
        bytes = hn::TableLookupBytes(LoadBytes(window, in + move->from), bytes);
      StoreBytes(bytes, window, out + move->to);
    }
    std::byte* body = out + body_at;
    for (int64_t at = 0; at < last; at += lanes) {
      // With narrow vectors, so many prefetches would cost more than the copy.
      if (lanes > RowRecipe::kWindow) {
        internal::PrefetchAt(in + at, kAhead);
        internal::PrefetchAt(body + at, kAhead);
      }
      StoreBytes(LoadBytes(d, in + at), d, body + at);
    }
    StoreBytes(LoadBytes(d, in + last), d, body + last);
  }
}

}  // namespace

void Rows(const RowRecipe& recipe, const std::byte* in, int64_t in_stride,
          std::byte* out, int64_t out_stride, int64_t rows) {
  const auto run = [&](auto d) HWY_ATTR {
    if (recipe.constant)
      return RowsOf<true>(d, recipe, in, in_stride, out, out_stride, rows);
    RowsOf<false>(d, recipe, in, in_stride, out, out_stride, rows);
  };
  const hn::ScalableTag<uint8_t> wide;
  recipe.body_bytes < static_cast<int64_t>(hn::Lanes(wide)) ? run(Window())
                                                            : run(wide);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(Rows);

void internal::PadRows(const RowRecipe& recipe, const std::byte* in,
                       int64_t in_stride, std::byte* out, int64_t out_stride,
                       int64_t rows) {
  HEADRACE_DISPATCH(Rows)(recipe, in, in_stride, out, out_stride, rows);
}

}  // namespace headrace
#endif
