#include "headrace/datasets/readers/cifar.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/dataset_files.h"

namespace headrace::fuzz {

// A batch of either version, or an archive in which the reader must find one.
bool Run(std::string_view input) {
  return Touch(OpenCifar10(OnDisk(input, "test_batch")));
}

std::vector<std::string> Seeds() {
  const std::string pickle = test::CifarPickle("\1", test::CifarPixels(1)),
                    records = test::CifarRecords("\2", test::CifarPixels(1));
  return {
      pickle, records,
      test::Zip({{"readme (1).gz", ""}, {"cifar-10/test_batch.bin", records}},
                test::ZipStyle::kStored)};
}

}  // namespace headrace::fuzz
