#include "headrace/kernels/cast/cast.h"

#include <algorithm>

#include "headrace/core/buffer_pool.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/cast/elements.h"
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
constexpr int64_t kSlabBytes = 2 << 20;

void CastInParallel(DType from, const std::byte* in, DType to, std::byte* out,
                    int64_t count) {
  ParallelFor(count, kBytesPerTask / (SizeOf(from) + SizeOf(to)),
              [&](int64_t begin, int64_t end) {
                CastElements(from, in + begin * SizeOf(from), to,
                             out + begin * SizeOf(to), end - begin);
              });
}

// Gathers a strided input into `slab`, a part at a time.
void CastInSlabs(const Tensor& input, std::byte* slab, DType to,
                 std::byte* out) {
  if (input.byte_size() <= kSlabBytes) {
    CopyToRowMajor(input, slab);
    return CastInParallel(input.dtype(), slab, to, out, input.size());
  }
  const int64_t rows = input.shape()[0], row_size = input.size() / rows;
  const int64_t most = kSlabBytes / (row_size * input.element_size());
  for (int64_t row = 0; row < rows; row += std::max<int64_t>(most, 1)) {
    CastInSlabs(most == 0 ? input.Row(row)
                          : input.Slice(0, row, std::min(most, rows - row)),
                slab, to, out + row * row_size * SizeOf(to));
  }
}

absl::Status Convert(const Tensor& input, const Tensor& out) {
  if (input.dtype() == out.dtype()) {
    CopyToRowMajor(input, out.mutable_data());
  } else if (input.is_contiguous()) {
    CastInParallel(input.dtype(), input.data(), out.dtype(), out.mutable_data(),
                   input.size());
  } else {
    const absl::StatusOr<Buffer> slab =
        AllocateBuffer(std::min(input.byte_size(), kSlabBytes));
    if (!slab.ok()) return WithContext(slab.status(), "cast");
    CastInSlabs(input, slab->get(), out.dtype(), out.mutable_data());
  }
  return absl::OkStatus();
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
  ABSL_RETURN_IF_ERROR(Convert(input, *out));
  return out;
}

absl::Status CastInto(const Tensor& input, const CastParams& params,
                      const Tensor& out) {
  ABSL_RETURN_IF_ERROR(Check(params));
  ABSL_RETURN_IF_ERROR(WithContext(
      CheckOutput(out, params.dtype, input.shape(), input), "cast"));
  return Convert(input, out);
}

Operator CastOperator() {
  return MakeOperator<kText, CastParams, Cast, CastInto>();
}

}  // namespace headrace
