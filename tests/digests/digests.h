#ifndef HEADRACE_TESTS_DIGESTS_DIGESTS_H_
#define HEADRACE_TESTS_DIGESTS_DIGESTS_H_

#include <string>

namespace headrace::test {

// A line for each kernel, with a digest of its results on seeded inputs, from
// the active SIMD target. It needs no test library, so it builds for any CPU.
std::string KernelDigests();

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_DIGESTS_DIGESTS_H_
