// Scratch folders and the real data files, for tests.

#ifndef HEADRACE_TESTS_SUPPORT_FILES_H_
#define HEADRACE_TESTS_SUPPORT_FILES_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace headrace::test {

// A new, empty folder.
std::filesystem::path ScratchFolder();

// Makes the parent folders too.
void WriteBytes(const std::filesystem::path& path, std::string_view bytes);
std::string ReadBytes(const std::filesystem::path& path);

// A path in the folder of real files that HEADRACE_TEST_DATA names.
std::filesystem::path DataPath(std::string_view relative = "");

// Where Debian's dataset-fashion-mnist installs.
inline constexpr char kFashionMnistFolder[] =
    "/usr/share/datasets/fashion-mnist";

bool InCi();

}  // namespace headrace::test

// Skips the test if `path` is missing. In CI that fails.
#define REQUIRE_DATA(path)                                           \
  if (!std::filesystem::exists(path)) {                              \
    if (::headrace::test::InCi()) FAIL() << (path) << " is missing"; \
    GTEST_SKIP() << "needs real data: " << (path) << " is missing";  \
  }

#endif  // HEADRACE_TESTS_SUPPORT_FILES_H_
