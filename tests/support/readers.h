// Looks into datasets for the readers' tests.

#ifndef HEADRACE_TESTS_SUPPORT_READERS_H_
#define HEADRACE_TESTS_SUPPORT_READERS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "headrace/datasets/dataset.h"
#include "headrace/tests/support/archives.h"

namespace headrace::test {

// A new folder that holds `files`.
std::filesystem::path FolderOf(const Members& files);

// All samples in row-major order, cast to `dtype`.
std::string SampleBytes(const Dataset& dataset, DType dtype = DType::kUInt8);
std::vector<double> Samples(const Dataset& dataset);

std::string LabelBytes(const Dataset& dataset);
std::vector<double> Labels(const Dataset& dataset);

// Compares the count, shapes and hashes with the real data's expected.json.
void ExpectReferenceValues(const Dataset& dataset,
                           const std::string& labels_key = "labels_sha256");

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_READERS_H_
