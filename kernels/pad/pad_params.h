#ifndef HEADRACE_KERNELS_PAD_PAD_PARAMS_H_
#define HEADRACE_KERNELS_PAD_PAD_PARAMS_H_

#include <array>
#include <cstdint>
#include <optional>

#include "headrace/core/enum_names.h"
#include "headrace/core/params.h"
#include "headrace/core/value.h"
#include "headrace/kernels/pad/per_side.h"  // IWYU pragma: export

namespace headrace {

// The first six values are MXNet's codes. The examples pad 1 2 4 by two.
enum class PadMode : int8_t {
  kConstant,    // 0 0 | 1 2 4 | 0 0
  kEdge,        // 1 1 | 1 2 4 | 4 4
  kReflect,     // 4 2 | 1 2 4 | 2 1
  kSymmetric,   // 2 1 | 1 2 4 | 4 2
  kMinimum,     // 1 1 | 1 2 4 | 1 1
  kMaximum,     // 4 4 | 1 2 4 | 4 4
  kMean,        // 2 2 | 1 2 4 | 2 2
  kMedian,      // 2 2 | 1 2 4 | 2 2
  kLinearRamp,  // 0 0 | 1 2 4 | 2 0
  kWrap,        // 2 4 | 1 2 4 | 1 2
  kEmpty,       // Zeros from Pad, and left alone by PadInto.
};

constexpr auto EnumNames(PadMode) {
  return std::to_array<EnumName<PadMode>>({
      {PadMode::kConstant, "constant"},
      {PadMode::kEdge, "edge"},
      {PadMode::kReflect, "reflect"},
      {PadMode::kSymmetric, "symmetric"},
      {PadMode::kMinimum, "minimum"},
      {PadMode::kMaximum, "maximum"},
      {PadMode::kMean, "mean"},
      {PadMode::kMedian, "median"},
      {PadMode::kLinearRamp, "linear_ramp"},
      {PadMode::kWrap, "wrap"},
      {PadMode::kEmpty, "empty"},
  });
}

enum class ReflectType : int8_t { kEven, kOdd };

constexpr auto EnumNames(ReflectType) {
  return std::to_array<EnumName<ReflectType>>(
      {{ReflectType::kEven, "even"}, {ReflectType::kOdd, "odd"}});
}

struct PadParams {
  PerSide<int64_t> pad_width;
  PadMode mode = PadMode::kConstant;

  // Each option applies to some modes, and is an error with any other.
  std::optional<PerSide<Value>> constant_values;
  std::optional<PerSide<Value>> end_values;
  std::optional<PerSide<double>> stat_length;
  std::optional<ReflectType> reflect_type;

  void Declare(ParamList& list) {
    list.Required(
        "pad_width", pad_width,
        "How many elements to add: one width, a pair (before, after), a pair "
        "for each axis, or a dict from axis to width or pair.");
    list.Optional("mode", mode, "How the new elements are filled.");
    list.Optional(
        "constant_values", constant_values,
        "For constant: one value, a pair, or a pair for each axis. None is 0.");
    list.Optional(
        "end_values", end_values,
        "For linear_ramp: the outermost values, in the same forms. None is 0.");
    list.Optional(
        "stat_length", stat_length,
        "For minimum, maximum, mean and median: how many of the nearest "
        "elements count, in the same forms. None is the whole axis.");
    list.Optional("reflect_type", reflect_type,
                  "For reflect and symmetric: odd also mirrors the values, as "
                  "2 * edge - value. None is even.");
  }
};

}  // namespace headrace

#endif  // HEADRACE_KERNELS_PAD_PAD_PARAMS_H_
