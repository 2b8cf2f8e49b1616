#ifndef HEADRACE_DATASETS_CODECS_CSV_FIRST_ROW_H_
#define HEADRACE_DATASETS_CODECS_CSV_FIRST_ROW_H_

#include <cstddef>

#include "headrace/datasets/codecs/csv/reading.h"

namespace headrace::csv {

// Columns may be named by numbers, as in "country,2019,2020". Whether the row
// at `first`, which would pass for data, is so unlike the rows below it that
// only the user can say what it is.
bool MayBeHeader(const Reading& reading, size_t first);

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_FIRST_ROW_H_
