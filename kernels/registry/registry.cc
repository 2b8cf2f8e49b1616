#include "headrace/kernels/registry/registry.h"

#include "headrace/core/fork.h"
#include "headrace/kernels/registry/built_in.h"

namespace headrace {

Registry<Operator>& Operators() {
  return internal::MakeOnce([] {
    return Registry<Operator>("operator", internal::BuiltInOperators());
  });
}

}  // namespace headrace
