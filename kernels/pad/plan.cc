#include "headrace/kernels/pad/plan.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>

#include "headrace/kernels/cast/elements.h"

namespace headrace::internal {
namespace {

using enum PadMode;

bool IsOneOf(PadMode mode, std::initializer_list<PadMode> modes) {
  return std::find(modes.begin(), modes.end(), mode) != modes.end();
}

absl::Status CheckOptions(const PadParams& params) {
  if (NameOf(params.mode).empty())
    return InvalidArgument("mode: unknown code ",
                           static_cast<int>(params.mode));
  if (params.reflect_type && NameOf(*params.reflect_type).empty())
    return InvalidArgument("reflect_type: unknown code ",
                           static_cast<int>(*params.reflect_type));
  const auto check = [&]<class T>(std::string_view name,
                                  const std::optional<T>& option,
                                  std::initializer_list<PadMode> modes) {
    if (!option.has_value() || IsOneOf(params.mode, modes))
      return absl::OkStatus();
    return InvalidArgument(
        name, "=", DescribeValue(ParamTraits<T>::ToValue(*option)),
        " is not an option of mode '", NameOf(params.mode), "'");
  };
  ABSL_RETURN_IF_ERROR(
      check("constant_values", params.constant_values, {kConstant}));
  ABSL_RETURN_IF_ERROR(check("end_values", params.end_values, {kLinearRamp}));
  ABSL_RETURN_IF_ERROR(check("stat_length", params.stat_length,
                             {kMinimum, kMaximum, kMean, kMedian}));
  return check("reflect_type", params.reflect_type, {kReflect, kSymmetric});
}

// Calls `set(value, side, axis)` for both sides of every axis.
template <class T, class Set>
absl::Status ForEachSide(std::string_view name, const PerSide<T>& values,
                         PadPlan& plan, Set set) {
  const auto pairs = values.Broadcast(static_cast<int>(plan.axes.size()));
  absl::Status status = pairs.status();
  for (size_t axis = 0; status.ok() && axis < plan.axes.size(); ++axis) {
    status.Update(set((*pairs)[axis].before, plan.axes[axis].before, axis));
    status.Update(set((*pairs)[axis].after, plan.axes[axis].after, axis));
  }
  return WithContext(status, name);
}

// Writes `value` as one element of `dtype`, exactly if the dtype can hold it.
// Returns false if `value` is not a number.
bool CastNumber(const Value& value, DType dtype, void* out) {
  if (const auto* array = value.get<Tensor>())
    return array->rank() == 0 && CastNumber(ToNestedLists(*array), dtype, out);
  const auto cast = [&]<class T>(const T* number) {
    if (number != nullptr)
      CastElements(kDTypeOf<T>, reinterpret_cast<const std::byte*>(number),
                   dtype, static_cast<std::byte*>(out), 1);
    return number != nullptr;
  };
  return cast(value.get<int64_t>()) || cast(value.get<double>()) ||
         cast(value.get<bool>()) || cast(value.get<uint64_t>()) ||
         cast(value.get<std::complex<double>>());
}

// The dtype that numpy.array gives a number.
DType DTypeOf(const Value& number) {
  if (const auto* array = number.get<Tensor>()) return array->dtype();
  if (number.get<bool>() != nullptr) return DType::kBool;
  if (number.get<int64_t>() != nullptr) return DType::kInt64;
  if (number.get<uint64_t>() != nullptr) return DType::kUInt64;
  return number.get<double>() != nullptr ? DType::kFloat64 : DType::kComplex128;
}

// `to_whole` is how a fraction becomes an integer.
absl::StatusOr<std::complex<double>> CheckedNumber(const Value& value,
                                                   DType dtype,
                                                   double (*to_whole)(double)) {
  std::complex<double> number;
  if (!CastNumber(value, DType::kComplex128, &number))
    return WrongType("a number", value);
  bool fits = IsComplex(dtype) || number.imag() == 0;
  if (fits && IsInteger(dtype)) {
    const bool is_signed = KindOf(dtype) == DTypeKind::kSigned;
    const int bits = 8 * SizeOf(dtype) - is_signed;
    const double whole = to_whole(number.real()), limit = std::ldexp(1, bits);
    // As doubles, the largest 64-bit integers would equal their limit.
    fits = DTypeOf(value) == dtype ||
           (whole >= (is_signed ? -limit : 0) && whole < limit);
  }
  if (!fits)
    return InvalidArgument(DescribeValue(value), " is outside the range of ",
                           NameOf(dtype));
  return number;
}

absl::Status PlanShape(const Tensor& input, const PadParams& params,
                       PadPlan& plan) {
  plan.shape = input.shape();
  ABSL_RETURN_IF_ERROR(ForEachSide(
      "pad_width", params.pad_width, plan,
      [&](int64_t width, PadSide& side, size_t axis) {
        if (width < 0) return InvalidArgument(width, " is negative");
        if (width > 0 && input.shape()[axis] == 0 &&
            !IsOneOf(plan.mode, {kConstant, kEmpty}))
          return InvalidArgument("axis ", axis, " is empty, so mode '",
                                 NameOf(plan.mode), "' cannot widen it by ",
                                 width);
        if (__builtin_add_overflow(plan.shape[axis], width, &plan.shape[axis]))
          return InvalidArgument(width, " overflows the size of axis ", axis);
        side.width = width;
        side.stat_length = input.shape()[axis];
        return absl::OkStatus();
      }));
  return WithContext(CheckedByteSize(plan.shape, input.element_size()).status(),
                     "pad_width");
}

absl::Status PlanConstants(const PerSide<Value>& values, DType dtype,
                           PadPlan& plan) {
  const PadSide* first = nullptr;
  return ForEachSide(
      "constant_values", values, plan,
      [&](const Value& value, PadSide& side, size_t) -> absl::Status {
        ABSL_RETURN_IF_ERROR(CheckedNumber(value, dtype, std::trunc).status());
        CastNumber(value, dtype, side.constant.data());
        if (side.width == 0) return absl::OkStatus();
        if (first == nullptr) first = &side;
        plan.commutes &= side.constant == first->constant;
        return absl::OkStatus();
      });
}

// The narrowest float that holds the array's values and the end values, or
// float64 if all are integers. End values for each axis do not count: NumPy
// turns those into Python numbers.
DType RampPrecision(const PerSide<Value>& ends, DType dtype) {
  std::vector<DType> dtypes = {dtype};
  if (ends.pairs().size() == 1)
    dtypes = {dtype, DTypeOf(ends.pairs()[0].before),
              DTypeOf(ends.pairs()[0].after)};
  int bytes = 0;
  bool any_float = false;
  for (const DType one : dtypes) {
    const bool whole = !IsFloat(one) && !IsComplex(one);
    any_float |= !whole;
    bytes = std::max(bytes, one == DType::kBFloat16 ? 8
                            : whole ? 2 * SizeOf(one)
                                    : SizeOf(one) / (IsComplex(one) ? 2 : 1));
  }
  return !any_float || bytes > 4 ? DType::kFloat64
         : bytes == 4            ? DType::kFloat32
                                 : DType::kFloat16;
}

absl::Status PlanRamps(const PerSide<Value>& values, DType dtype,
                       PadPlan& plan) {
  plan.ramp_precision = RampPrecision(values, dtype);
  return ForEachSide(
      "end_values", values, plan,
      [&](const Value& value, PadSide& side, size_t) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(side.end,
                              CheckedNumber(value, dtype, std::floor));
        return absl::OkStatus();
      });
}

absl::Status PlanStatistics(const PerSide<double>& lengths, PadPlan& plan) {
  return ForEachSide(
      "stat_length", lengths, plan, [](double given, PadSide& side, size_t) {
        const double length = std::nearbyint(given);
        if (!(length >= 1))
          return InvalidArgument(
              given, " leaves no element to measure; it must be at least 1");
        if (length < static_cast<double>(side.stat_length))
          side.stat_length = static_cast<int64_t>(length);
        return absl::OkStatus();
      });
}

}  // namespace

absl::StatusOr<PadPlan> PlanPad(const Tensor& input, const PadParams& params) {
  ABSL_RETURN_IF_ERROR(CheckOptions(params));
  PadPlan plan = {.mode = params.mode,
                  .odd = params.reflect_type == ReflectType::kOdd,
                  .axes = std::vector<PadAxis>(input.rank())};
  plan.commutes = !plan.odd && IsOneOf(plan.mode, {kConstant, kEdge, kReflect,
                                                   kSymmetric, kWrap});
  ABSL_RETURN_IF_ERROR(PlanShape(input, params, plan));
  if (params.constant_values)
    ABSL_RETURN_IF_ERROR(
        PlanConstants(*params.constant_values, input.dtype(), plan));
  if (params.end_values)
    ABSL_RETURN_IF_ERROR(PlanRamps(*params.end_values, input.dtype(), plan));
  if (params.stat_length)
    ABSL_RETURN_IF_ERROR(PlanStatistics(*params.stat_length, plan));
  return plan;
}

}  // namespace headrace::internal
