#include "headrace/kernels/registry/registry.h"

#include "absl/base/no_destructor.h"
#include "headrace/kernels/registry/built_in.h"

namespace headrace {

Registry<Operator>& Operators() {
  static absl::NoDestructor<Registry<Operator>> registry(
      "operator", internal::BuiltInOperators());
  return *registry;
}

}  // namespace headrace
