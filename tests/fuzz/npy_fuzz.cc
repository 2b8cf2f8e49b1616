#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"

namespace headrace::fuzz {

bool Run(std::string_view input) {
  const absl::StatusOr<Tensor> array = ReadNpy(InMemory(input));
  if (array.ok()) Touch(*array);
  return array.ok();
}

std::vector<std::string> Seeds() {
  std::string swapped = *NpyHeader(DType::kInt16, {2, 3}) + "abcdefghijkl";
  swapped.replace(swapped.find("<i2"), 1, ">")
      .replace(swapped.find("False"), 5, "True ");
  return {*NpyHeader(DType::kComplex64, {}) + "abcdefgh",
          *NpyHeader(DType::kBool, {0, 5}), swapped};
}

}  // namespace headrace::fuzz
