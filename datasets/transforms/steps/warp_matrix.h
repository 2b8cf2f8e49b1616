// The matrices of WarpPlan, as Pillow and torchvision work them out. The order
// of operations is theirs, since it decides the last bit.

#ifndef HEADRACE_DATASETS_TRANSFORMS_STEPS_WARP_MATRIX_H_
#define HEADRACE_DATASETS_TRANSFORMS_STEPS_WARP_MATRIX_H_

#include <array>
#include <cstdint>
#include <optional>

#include "headrace/core/status.h"
#include "headrace/kernels/warp/warp.h"

namespace headrace::steps {

using Xy = std::array<double, 2>;

// Anticlockwise, of an image of this size.
WarpPlan RotationPlan(int64_t height, int64_t width, double degrees,
                      bool expand, std::optional<Xy> centre);

WarpPlan AffinePlan(int64_t height, int64_t width, double degrees, Xy translate,
                    double scale, Xy shear_degrees, std::optional<Xy> centre);

// Takes each of the points `from` to its place in `to`.
absl::StatusOr<WarpPlan> PerspectivePlan(int64_t height, int64_t width,
                                         const std::array<Xy, 4>& from,
                                         const std::array<Xy, 4>& to);

double DegreesOfSlope(double slope);

}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_STEPS_WARP_MATRIX_H_
