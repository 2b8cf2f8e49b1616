#ifndef HEADRACE_KERNELS_REGISTRY_REGISTRY_H_
#define HEADRACE_KERNELS_REGISTRY_REGISTRY_H_

#include "headrace/core/operator.h"
#include "headrace/core/registry.h"

namespace headrace {

// Every operator, by name. A program that calls an operator's C++ function
// directly does not need this build target, and so links no other operator.
Registry<Operator>& Operators();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_REGISTRY_REGISTRY_H_
