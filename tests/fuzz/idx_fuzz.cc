#include "headrace/datasets/codecs/idx/idx.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/dataset_files.h"

namespace headrace::fuzz {

bool Run(std::string_view input) {
  const absl::StatusOr<Tensor> array = ReadIdx(StoredFile(InMemory(input)));
  if (array.ok()) Touch(*array);
  return array.ok();
}

std::vector<std::string> Seeds() {
  const std::string images = test::Idx({2, 2, 3}, "abcdefghijkl");
  return {images, test::Idx({2}, "abcdefgh", 13), test::Gzip(images),
          test::Zip({{"a", test::Gzip(images)}})};
}

}  // namespace headrace::fuzz
