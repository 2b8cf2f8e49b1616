#include "headrace/tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/log/absl_check.h"

namespace headrace::test {

std::filesystem::path ScratchFolder() {
  std::string name = testing::TempDir() + "/scratch-XXXXXX";
  ABSL_CHECK(mkdtemp(name.data()) != nullptr) << name;
  return std::filesystem::path(name).lexically_normal();
}

void WriteBytes(const std::filesystem::path& path, std::string_view bytes) {
  std::filesystem::create_directories(path.parent_path());
  ABSL_CHECK(std::ofstream(path, std::ios::binary) << bytes << std::flush)
      << path;
}

std::string ReadBytes(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  ABSL_CHECK(file) << path;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::filesystem::path DataPath(std::string_view relative) {
  const char* root = std::getenv("HEADRACE_TEST_DATA");
  return std::filesystem::path(root != nullptr ? root : "../shared/data") /
         relative;
}

bool InCi() {
  const char* ci = std::getenv("CI");
  return ci != nullptr && *ci != '\0';
}

}  // namespace headrace::test
