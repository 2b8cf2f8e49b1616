#ifndef HEADRACE_CORE_ENVIRONMENT_H_
#define HEADRACE_CORE_ENVIRONMENT_H_

#include <cstdlib>
#include <initializer_list>
#include <string>

namespace headrace::internal {

// The value of the first of the variables that is set and not empty.
inline std::string FromEnvironment(std::initializer_list<const char*> names,
                                   std::string otherwise = "") {
  for (const char* name : names) {
    if (const char* value = std::getenv(name);
        value != nullptr && *value != '\0')
      return value;
  }
  return otherwise;
}

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_ENVIRONMENT_H_
