// Any numeric table in delimited text, plain or compressed:
//
//   OpenCsv("houses.csv", {.target = {"price"}, .scale = Scale::kDeviation,
//                          .test_fraction = 0.2});
//
// A sample is [features]. A label is [targets] in the same float dtype, or a
// class if the one target is categorical. Rows keep the file's order. Numbers
// are correctly rounded to float64, scaled in it, and then cast. An error gives
// the file, line, column and text.
//
// The file is streamed, so memory is little more than the result. A split,
// categories and statistics each take further passes over it.

#ifndef HEADRACE_DATASETS_READERS_CSV_H_
#define HEADRACE_DATASETS_READERS_CSV_H_

#include <string>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/reader.h"
#include "headrace/datasets/readers/tables/csv_options.h"  // IWYU pragma: export

namespace headrace {

absl::StatusOr<DatasetPtr> OpenCsv(const std::string& path,
                                   const CsvOptions& options = {});

Reader CsvReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_CSV_H_
