// Small datasets in their official formats, for tests and the fuzzers' seeds.

#ifndef HEADRACE_TESTS_SUPPORT_DATASET_FILES_H_
#define HEADRACE_TESTS_SUPPORT_DATASET_FILES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::test {

std::string Idx(const std::vector<int64_t>& shape, std::string_view elements,
                char type = 8);

// ASCII text in UTF-16, after a byte-order mark.
std::string Utf16(std::string_view ascii, bool big_endian = false);

// The pixels of `count` CIFAR images: byte i is (first + i) % 251.
std::string CifarPixels(int count, int first = 0);

// Each byte of `labels` is one label.
std::string CifarRecords(std::string_view labels, std::string_view pixels);

// As Python 2 pickled a batch.
std::string CifarPickle(std::string_view labels, std::string_view pixels);

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_DATASET_FILES_H_
