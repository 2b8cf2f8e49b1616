#ifndef HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_
#define HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_

#include <array>

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "headrace/core/enum_names.h"
#include "headrace/core/params.h"

namespace headrace {

// Pillow's filters. All but the first widen as an image shrinks, which is
// antialiasing.
enum class Interpolation {
  kNearest,
  kBox,
  kBilinear,
  kHamming,
  kBicubic,
  kLanczos
};

constexpr auto EnumNames(Interpolation) {
  return std::to_array<EnumName<Interpolation>>(
      {{Interpolation::kNearest, "nearest"},
       {Interpolation::kBox, "box"},
       {Interpolation::kBilinear, "bilinear"},
       {Interpolation::kHamming, "hamming"},
       {Interpolation::kBicubic, "bicubic"},
       {Interpolation::kLanczos, "lanczos"}});
}

// Also takes Pillow's numbers, and torchvision's other name for its nearest.
template <>
struct ParamTraits<Interpolation> {
  static std::string TypeName() { return "str | int"; }
  static std::vector<std::string_view> Choices() {
    return AllNames<Interpolation>();
  }
  static absl::StatusOr<Interpolation> FromValue(const Value& value) {
    using enum Interpolation;
    constexpr Interpolation kByNumber[] = {kNearest, kLanczos, kBilinear,
                                           kBicubic, kBox,     kHamming};
    if (const auto number = internal::ToInt(value, 0, std::size(kByNumber) - 1);
        number.ok())
      return kByNumber[*number];
    const auto* text = value.get<std::string>();
    const std::string name = text != nullptr ? *text : DescribeValue(value);
    if (name == "nearest-exact" || name == "nearest_exact") return kNearest;
    return ParseEnum<Interpolation>(name);
  }
  static Value ToValue(Interpolation field) { return NameOf(field); }
};

inline void DeclareAlpha(ParamList& list, std::optional<bool>& alpha) {
  list.Optional("alpha", alpha,
                "Whether the last of 2 or 4 channels is alpha, by which the "
                "others are weighted. None means that it is, with a warning.")
      .OmittedIfNone();
}

}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_
