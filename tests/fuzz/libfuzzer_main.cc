// libFuzzer's entry points. The seeds are written to the first folder among the
// arguments, which is the corpus.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/log/absl_check.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/tests/fuzz/fuzz_target.h"

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  setenv("HEADRACE_MAX_INFLATED_BYTES", "4000000", /*overwrite=*/0);
  ABSL_CHECK_OK(headrace::SetNumThreads(1));
  for (int i = 1; i < *argc; ++i) {
    if (!std::filesystem::is_directory((*argv)[i])) continue;
    int number = 0;
    for (const std::string& seed : headrace::fuzz::Seeds()) {
      ABSL_CHECK_OK(headrace::WriteFile(
          absl::StrCat((*argv)[i], "/seed-", number++), seed));
    }
    break;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  headrace::fuzz::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
