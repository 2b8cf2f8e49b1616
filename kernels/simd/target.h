// Which instruction set the kernels use. All give the same bits. By default it
// is the best that the CPU has; HEADRACE_SIMD=avx2 in the environment forces
// one.

#ifndef HEADRACE_KERNELS_SIMD_TARGET_H_
#define HEADRACE_KERNELS_SIMD_TARGET_H_

#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/status.h"

namespace headrace {

// Lower-case names, best first: "avx3" (AVX-512), "avx2", "sse2".
std::vector<std::string> CompiledSimdTargets();
// The compiled targets that this CPU can run.
std::vector<std::string> AvailableSimdTargets();
std::string ActiveSimdTarget();

// Sets the target for the whole process. Do not call it while another thread
// runs a kernel. An empty name restores the best. A name that is not available
// is an error.
absl::Status SetSimdTarget(std::string_view name);

// Applies HEADRACE_SIMD, once, and fails if it names no available target. Each
// operator and loader starts with this.
const absl::Status& InitSimd();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_SIMD_TARGET_H_
