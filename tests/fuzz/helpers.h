#ifndef HEADRACE_TESTS_FUZZ_HELPERS_H_
#define HEADRACE_TESTS_FUZZ_HELPERS_H_

#include <string>
#include <string_view>

#include "headrace/core/tensor.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/storage/file.h"

namespace headrace::fuzz {

inline InputFile InMemory(std::string_view input) {
  return {"input", AsBytes(input)};
}

// Writes `input` to a file in a scratch folder, which is also the cache and
// goes away at exit, and returns its path.
std::string OnDisk(std::string_view input, std::string_view name = "input");

// Reads every element, so that a sanitiser sees a view that is out of bounds.
void Touch(const Tensor& tensor);

// The same for the first samples. Returns whether they could all be read.
bool Touch(const absl::StatusOr<DatasetPtr>& dataset);

}  // namespace headrace::fuzz

#endif  // HEADRACE_TESTS_FUZZ_HELPERS_H_
