#ifndef HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_
#define HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_

#include <array>

#include "headrace/core/enum_names.h"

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

}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_
