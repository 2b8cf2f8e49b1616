#include "headrace/kernels/cast/elements.h"

#include <algorithm>
#include <cstring>

#include "headrace/kernels/cast/cast_rows.h"

namespace headrace {
namespace {

using internal::kCastGroup;

DType PartOf(DType complex) {
  return complex == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
}

// The intermediate dtype for a pair that has no loop of its own. The extra step
// never changes a result: an integer that float32 rounds is infinite in float16
// anyway.
DType Via(DType from, DType to) {
  if (from == DType::kBool) return DType::kUInt8;
  if (IsComplex(from)) return PartOf(from);
  if (IsComplex(to)) return PartOf(to);
  return DType::kFloat32;
}

void CastFew(internal::CastLoop loop, DType from, const std::byte* in, DType to,
             std::byte* out, int64_t count) {
  constexpr int64_t kBytes = kCastGroup * SizeOf(DType::kComplex128);
  std::byte source[kBytes], result[kBytes];
  std::memset(source, 0, kCastGroup * SizeOf(from));
  std::memcpy(source, in, count * SizeOf(from));
  loop(source, result, kCastGroup);
  std::memcpy(out, result, count * SizeOf(to));
}

void CastInTwoSteps(DType from, const std::byte* in, DType to, std::byte* out,
                    int64_t count) {
  alignas(64) std::byte block[4096];
  const DType via = Via(from, to);
  const int64_t most = sizeof(block) / SizeOf(via);
  for (int64_t done = 0; done < count; done += most) {
    const int64_t part = std::min(most, count - done);
    CastElements(from, in + done * SizeOf(from), via, block, part);
    CastElements(via, block, to, out + done * SizeOf(to), part);
  }
}

}  // namespace

void CastElements(DType from, const std::byte* in, DType to, std::byte* out,
                  int64_t count) {
  if (count == 0) return;
  if (from == to ||
      (IsInteger(from) && IsInteger(to) && SizeOf(from) == SizeOf(to))) {
    std::memcpy(out, in, count * SizeOf(from));
  } else if (IsComplex(from) && IsComplex(to)) {
    CastElements(PartOf(from), in, PartOf(to), out, 2 * count);
  } else if (const internal::CastLoop loop = internal::FindCastLoop(from, to);
             loop == nullptr) {
    CastInTwoSteps(from, in, to, out, count);
  } else if (count < kCastGroup) {
    CastFew(loop, from, in, to, out, count);
  } else {
    loop(in, out, count);
  }
}

}  // namespace headrace
