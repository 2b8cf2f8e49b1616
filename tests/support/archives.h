// Packs bytes as gzip, tar and zip do, for tests and the fuzzers' seeds.

#ifndef HEADRACE_TESTS_SUPPORT_ARCHIVES_H_
#define HEADRACE_TESTS_SUPPORT_ARCHIVES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace headrace::test {

// Names and contents.
using Members = std::vector<std::pair<std::string, std::string>>;

std::string Gzip(std::string_view bytes);

// One header and its padded body. `name` has at most 100 bytes.
std::string TarEntry(std::string_view name, std::string_view body,
                     char type = '0', std::string_view link = "");

// A longer name goes in a GNU header.
std::string Tar(const Members& members);

enum class ZipStyle { kStored, kDeflated, kZip64 };
std::string Zip(const Members& members, ZipStyle style = ZipStyle::kDeflated);

// `value` in `size` bytes.
std::string Little(uint64_t value, int size);
std::string Big(uint64_t value, int size);

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_ARCHIVES_H_
