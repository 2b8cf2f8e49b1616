#include "headrace/kernels/cast/cast.h"

#include <algorithm>
#include <cstdlib>

#include "headrace/core/buffer_pool.h"
#include "headrace/core/threads.h"
#include "headrace/core/try_parallel_for.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/cast/spaced.h"
#include "headrace/kernels/simd/memory.h"
#include "headrace/kernels/simd/target.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

constexpr Operator::Text kText = {
    .name = "cast",
    .summary = "Converts to another dtype, as astype does.",
    .details =
        "Integers wrap. Floats become integers by truncation; where NumPy's "
        "result is undefined they saturate, and NaN becomes 0. Floats round to "
        "nearest, ties to even, and overflow to an infinity.\n\n"
        "Whatever is not zero is True. A complex number gives its real part, "
        "without a warning. The result is always a new, contiguous array.",
    .dtypes = "From any dtype to any other.",
};

constexpr int64_t kBytesPerTask = 1 << 20;

// A slab is the buffer into which strided input is gathered for conversion. It
// fits the L1 cache. For transposed input (see IsCrosswise) it is larger, so
// that each cache line that is read is used in full.
constexpr int64_t kSlabBytes = 16 << 10, kCrosswiseSlabBytes = 1 << 20;

// Runs of at least this many elements are converted straight from the input,
// without a slab.
constexpr int64_t kShortestRun = 32, kShortestSpacedRun = 8;

// For a result that is too large for the cache. Writes each piece with stores
// that bypass the cache, while prefetching later input.
void CastAndStream(DType from, const std::byte* in, DType to, std::byte* out,
                   int64_t count) {
  constexpr int64_t kPieceBytes = 1024, kAhead = 3072;
  alignas(internal::kCacheLine) std::byte piece[kPieceBytes];
  const int64_t in_size = SizeOf(from), out_size = SizeOf(to);
  const int64_t most = kPieceBytes / std::max(in_size, out_size);
  // The first piece ends where a cache line of the result does.
  int64_t part =
      -reinterpret_cast<uintptr_t>(out) % internal::kCacheLine / out_size;
  for (; count > 0; count -= part, part = most) {
    part = std::min(part, count);
    for (int64_t at = 0; at < part * in_size; at += internal::kCacheLine)
      internal::PrefetchAt(in, kAhead + at);
    CastElements(from, in, to, piece, part);
    internal::StreamBytes(piece, out, part * out_size);
    in += part * in_size;
    out += part * out_size;
  }
  internal::FinishStreaming();
}

// Calls `visit(address)` for each index of `shape`, in row-major order.
template <class Visit>
void ForEachRun(const std::byte* in, Dims shape, Dims strides,
                const Visit& visit) {
  if (shape.empty()) return visit(in);
  for (int64_t i = 0; i < shape[0]; ++i)
    ForEachRun(in + i * strides[0], shape.subspan(1), strides.subspan(1),
               visit);
}

// Gathers the input into `slab`, a part at a time.
void CastInSlabs(const Tensor& input, absl::Span<std::byte> slab, DType to,
                 std::byte* out) {
  if (input.byte_size() <= std::ssize(slab)) {
    CopyToRowMajor(input, slab.data());
    return CastElements(input.dtype(), slab.data(), to, out, input.size());
  }
  const int64_t rows = input.shape()[0], row_size = input.size() / rows;
  const int64_t most = std::ssize(slab) / (row_size * input.element_size());
  for (int64_t row = 0; row < rows; row += std::max<int64_t>(most, 1)) {
    CastInSlabs(most == 0 ? input.Row(row)
                          : input.Slice(0, row, std::min(most, rows - row)),
                slab, to, out + row * row_size * SizeOf(to));
  }
}

// Whether some axis has a smaller stride than the innermost, as after a
// transpose.
bool IsCrosswise(const Tensor& x) {
  int64_t innermost = 0;
  for (int axis = x.rank(); axis-- > 0;) {
    const int64_t step = x.shape()[axis] > 1 ? std::abs(x.strides()[axis]) : 0;
    if (innermost == 0) innermost = step;
    if (step != 0 && step < innermost) return true;
  }
  return false;
}

// Converts evenly spaced runs straight from the input. Returns false, with
// nothing done, unless they are long and a loop suits their spacing.
bool CastRuns(const Tensor& input, DType to, std::byte* out) {
  const Dims shape = input.shape(), strides = input.strides();
  size_t outer = shape.size();
  int64_t run = 1, step = 0;
  for (; outer > 0; run *= shape[--outer]) {
    if (run == 1) step = strides[outer - 1];
    if (shape[outer - 1] != 1 && strides[outer - 1] != run * step) break;
  }
  const DType from = input.dtype();
  if (run < (step == SizeOf(from) ? kShortestRun : kShortestSpacedRun))
    return false;
  internal::SpacedLoop spaced = nullptr;
  if (step != SizeOf(from)) {
    // Transposed runs share cache lines, so they are fast only if the input is
    // small enough to stay in cache.
    if (input.byte_size() > kSlabBytes && SizeOf(from) < 16 &&
        IsCrosswise(input))
      return false;
    spaced = internal::FindSpacedLoop(from, step, to);
    if (spaced == nullptr) return false;
  }
  ForEachRun(input.data(), shape.first(outer), strides,
             [&](const std::byte* in) {
               spaced != nullptr ? spaced(in, step, out, run)
                                 : CastElements(from, in, to, out, run);
               out += run * SizeOf(to);
             });
  return true;
}

// Runs on the calling thread only.
absl::Status CastStrided(const Tensor& input, DType to, std::byte* out) {
  if (CastRuns(input, to, out)) return absl::OkStatus();
  if (input.byte_size() <= kSlabBytes || !IsCrosswise(input)) {
    alignas(64) std::byte slab[kSlabBytes];
    CastInSlabs(input, absl::MakeSpan(slab), to, out);
  } else {
    const int64_t bytes = std::min(input.byte_size(), kCrosswiseSlabBytes);
    const absl::StatusOr<Buffer> slab = AllocateBuffer(bytes);
    if (!slab.ok()) return WithContext(slab.status(), "cast");
    CastInSlabs(input, absl::MakeSpan(slab->get(), bytes), to, out);
  }
  return absl::OkStatus();
}

absl::Status Convert(const Tensor& input, DType to, std::byte* out) {
  const DType from = input.dtype();
  const int64_t count = input.size(),
                grain = kBytesPerTask / (SizeOf(from) + SizeOf(to));
  if (input.is_contiguous()) {
    const auto cast = internal::IsWorthStreaming(count * SizeOf(to))
                          ? CastAndStream
                          : CastElements;
    ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      cast(from, input.data() + begin * SizeOf(from), to,
           out + begin * SizeOf(to), end - begin);
    });
    return absl::OkStatus();
  }
  if (from == to) {
    CopyToRowMajor(input, out);
    return absl::OkStatus();
  }
  if (count < 2 * grain) return CastStrided(input, to, out);
  const int64_t rows = input.shape()[0], row_size = count / rows;
  if (rows == 1) return Convert(input.Row(0), to, out);
  return TryParallelFor(
      rows, 1 + grain / row_size, [&](int64_t begin, int64_t end) {
        return CastStrided(input.Slice(0, begin, end - begin), to,
                           out + begin * row_size * SizeOf(to));
      });
}

absl::Status Check(const CastParams& params) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  return WithContext(DTypeFromCode(static_cast<int>(params.dtype)).status(),
                     "cast");
}

}  // namespace

absl::StatusOr<Tensor> Cast(const Tensor& input, const CastParams& params) {
  ABSL_RETURN_IF_ERROR(Check(params));
  absl::StatusOr<Tensor> out = Tensor::Allocate(params.dtype, input.shape());
  if (!out.ok()) return WithContext(out.status(), "cast");
  ABSL_RETURN_IF_ERROR(Convert(input, params.dtype, out->mutable_data()));
  return out;
}

absl::Status CastInto(const Tensor& input, const CastParams& params,
                      const Tensor& out) {
  ABSL_RETURN_IF_ERROR(Check(params));
  ABSL_RETURN_IF_ERROR(WithContext(
      CheckOutput(out, params.dtype, input.shape(), input), "cast"));
  return Convert(input, params.dtype, out.mutable_data());
}

Operator CastOperator() {
  return MakeOperator<kText, CastParams, Cast, CastInto>();
}

}  // namespace headrace
