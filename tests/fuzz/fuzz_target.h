// What each *_fuzz.cc defines. It is linked with libfuzzer_main.cc to search
// for faults, and with replay_test.cc as an ordinary test.

#ifndef HEADRACE_TESTS_FUZZ_FUZZ_TARGET_H_
#define HEADRACE_TESTS_FUZZ_FUZZ_TARGET_H_

#include <string>
#include <string_view>
#include <vector>

namespace headrace::fuzz {

// Parses `input`, and aborts if a result breaks a promise. Returns whether the
// input was accepted.
bool Run(std::string_view input);

// Sound inputs, each of which Run() accepts.
std::vector<std::string> Seeds();

}  // namespace headrace::fuzz

#endif  // HEADRACE_TESTS_FUZZ_FUZZ_TARGET_H_
