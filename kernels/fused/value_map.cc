#include "headrace/kernels/fused/value_map.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/fused/value_rows.h"

namespace headrace {
namespace {

using internal::ByteFormula;
using internal::Formula;

template <class T>
Formula<T> FormulaOf(const ValueMap& map, int64_t channel) {
  const auto pick = [channel](const auto& values, double otherwise) {
    return static_cast<T>(
        values.empty() ? otherwise : values[values.size() == 1 ? 0 : channel]);
  };
  return {static_cast<T>(map.multiplier), static_cast<T>(map.divisor),
          pick(map.mean, 0), pick(map.std, 1)};
}

bool ShortcutIsExact(const ByteFormula& f) {
  for (int byte = 0; byte < 256; ++byte) {
    const auto x = static_cast<float>(byte);
    const float wanted =
        (x * f.exact.multiplier / f.exact.divisor - f.exact.mean) / f.exact.std;
    const float centred =
        std::fma(x, f.scale_high, x * f.scale_low) - f.exact.mean;
    const float got =
        std::fma(centred, f.inverse_high, centred * f.inverse_low);
    if (std::bit_cast<uint32_t>(got) != std::bit_cast<uint32_t>(wanted))
      return false;
  }
  return true;
}

ByteFormula ByteFormulaOf(const Formula<float>& exact, bool try_shortcut) {
  const double scale = static_cast<double>(exact.multiplier) / exact.divisor;
  const double inverse = 1 / static_cast<double>(exact.std);
  const auto high = [](double x) { return static_cast<float>(x); };
  const auto low = [&](double x) { return static_cast<float>(x - high(x)); };
  ByteFormula formula = {exact,         high(scale),  low(scale),
                         high(inverse), low(inverse), false};
  formula.verified = try_shortcut && ShortcutIsExact(formula);
  return formula;
}

absl::Status CheckConstants(std::string_view name,
                            absl::Span<const double> values, int64_t channels,
                            DType work, bool divides) {
  if (values.size() != 1 && std::ssize(values) != channels) {
    return InvalidArgument(name, " has ", values.size(), " values, but there ",
                           channels == 1 ? "is " : "are ", channels,
                           channels == 1 ? " channel" : " channels");
  }
  for (const double value : values) {
    const double rounded =
        work == DType::kFloat32 ? static_cast<float>(value) : value;
    if (!std::isfinite(rounded) || (divides && rounded == 0)) {
      return InvalidArgument(name, " must be finite",
                             divides ? " and not zero" : "", " in ",
                             NameOf(work), ", not ", value);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckMeanAndStd(absl::Span<const double> mean,
                             absl::Span<const double> std, int64_t channels,
                             DType work) {
  ABSL_RETURN_IF_ERROR(
      CheckConstants("mean", mean, channels, work, /*divides=*/false));
  return CheckConstants("std", std, channels, work, /*divides=*/true);
}

ValueKernel::ValueKernel(ValueMap map, int64_t expected_count)
    : map_(std::move(map)) {
  if (!map_.computes || map_.in != DType::kUInt8 ||
      map_.work != DType::kFloat32)
    return;
  constexpr int64_t kWorthVerifying = 32 << 10;
  const auto channels = static_cast<int64_t>(
      std::max({map_.mean.size(), map_.std.size(), size_t{1}}));
  for (int64_t channel = 0; channel < channels; ++channel) {
    byte_formulas_.push_back(
        ByteFormulaOf(FormulaOf<float>(map_, channel),
                      expected_count / channels >= kWorthVerifying));
  }
}

ValueKernel::ValueKernel(ValueKernel&&) noexcept = default;
ValueKernel& ValueKernel::operator=(ValueKernel&&) noexcept = default;
ValueKernel::~ValueKernel() = default;

bool ValueKernel::Reads(int64_t stride) const {
  return byte_formulas_.empty()
             ? stride == SizeOf(map_.in)
             : stride >= 1 && stride <= internal::kWidestByteStride;
}

void ValueKernel::RunInWorkType(int64_t channel, const std::byte* in,
                                int64_t stride, std::byte* out, int64_t count,
                                bool stream,
                                internal::Upcoming& upcoming) const {
  if (!byte_formulas_.empty()) {
    return internal::NormalizeByteRow(
        byte_formulas_[byte_formulas_.size() == 1 ? 0 : channel], in, stride,
        out, count, stream, upcoming);
  }
  if (map_.in != map_.work) {
    CastElements(map_.in, in, map_.work, out, count);
    in = out;
  }
  if (map_.work == DType::kFloat32)
    return internal::NormalizeRow(FormulaOf<float>(map_, channel), in, out,
                                  count);
  internal::NormalizeRow(FormulaOf<double>(map_, channel), in, out, count);
}

void ValueKernel::Run(int64_t channel, const std::byte* in, int64_t stride,
                      std::byte* out, int64_t count, bool stream,
                      internal::Upcoming& upcoming) const {
  if (!map_.computes) return CastElements(map_.in, in, map_.out, out, count);
  if (map_.out == map_.work &&
      (map_.in == map_.work || !byte_formulas_.empty())) {
    return RunInWorkType(channel, in, stride, out, count, stream, upcoming);
  }
  // A cast on either side goes through pieces that stay in the first-level
  // cache.
  constexpr int64_t kPiece = 1024;
  alignas(64) std::byte piece[kPiece * sizeof(double)];
  for (int64_t done = 0; done < count; done += kPiece) {
    const int64_t length = std::min(kPiece, count - done);
    std::byte* to = out + done * SizeOf(map_.out);
    RunInWorkType(channel, in + done * stride, stride,
                  map_.out == map_.work ? to : piece, length, false, upcoming);
    if (map_.out != map_.work)
      CastElements(map_.work, piece, map_.out, to, length);
  }
}

}  // namespace headrace
