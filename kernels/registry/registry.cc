#include "headrace/kernels/registry/registry.h"

#include <vector>

#include "absl/base/no_destructor.h"

namespace headrace {
namespace {

std::vector<Operator> BuiltInOperators() { return {}; }

}  // namespace

Registry<Operator>& Operators() {
  static absl::NoDestructor<Registry<Operator>> registry("operator",
                                                         BuiltInOperators());
  return *registry;
}

}  // namespace headrace
