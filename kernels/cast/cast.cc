#include "headrace/kernels/cast/cast.h"

#include <algorithm>
#include <cstdlib>

#include "headrace/core/buffer_pool.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/parallel/try_parallel_for.h"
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

// A slab stays in the nearest cache. If the input's rows lie across it, it is
// larger, so that it takes all of each cache line that it reads.
constexpr int64_t kSlabBytes = 16 << 10, kCrosswiseSlabBytes = 1 << 20;

// Contiguous runs of this many elements are converted where they lie.
constexpr int64_t kShortestRun = 64;

// Takes the `run` elements at each index of `shape`. Returns the end of `out`.
std::byte* CastRuns(DType from, const std::byte* in, Dims shape, Dims strides,
                    int64_t run, DType to, std::byte* out) {
  if (shape.empty()) {
    CastElements(from, in, to, out, run);
    return out + run * SizeOf(to);
  }
  for (int64_t i = 0; i < shape[0]; ++i)
    out = CastRuns(from, in + i * strides[0], shape.subspan(1),
                   strides.subspan(1), run, to, out);
  return out;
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

// Whether some axis is denser than the innermost.
bool IsCrosswise(const Tensor& x) {
  int64_t innermost = 0;
  for (int axis = x.rank(); axis-- > 0;) {
    const int64_t step = x.shape()[axis] > 1 ? std::abs(x.strides()[axis]) : 0;
    if (innermost == 0) innermost = step;
    if (step != 0 && step < innermost) return true;
  }
  return false;
}

// On one thread.
absl::Status CastStrided(const Tensor& input, DType to, std::byte* out) {
  const Dims shape = input.shape(), strides = input.strides();
  size_t outer = shape.size();
  int64_t run = 1;
  while (outer > 0 && (shape[outer - 1] == 1 ||
                       strides[outer - 1] == run * input.element_size()))
    run *= shape[--outer];
  if (run >= kShortestRun) {
    CastRuns(input.dtype(), input.data(), shape.first(outer), strides, run, to,
             out);
  } else if (input.byte_size() <= kSlabBytes || !IsCrosswise(input)) {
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
  if (from == to || count == 0) {
    CopyToRowMajor(input, out);
    return absl::OkStatus();
  }
  if (input.is_contiguous()) {
    ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      CastElements(from, input.data() + begin * SizeOf(from), to,
                   out + begin * SizeOf(to), end - begin);
    });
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
