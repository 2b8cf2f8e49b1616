#ifndef HEADRACE_KERNELS_REGISTRY_REGISTRY_H_
#define HEADRACE_KERNELS_REGISTRY_REGISTRY_H_

#include "headrace/core/operator.h"
#include "headrace/core/registry.h"

namespace headrace {

// Every operator, by name. A program that calls one operator by its type does
// not need this target, and links none of the others.
Registry<Operator>& Operators();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_REGISTRY_REGISTRY_H_
