#ifndef HEADRACE_DATASETS_READERS_TABLES_TABLE_DOUBTS_H_
#define HEADRACE_DATASETS_READERS_TABLES_TABLE_DOUBTS_H_

#include <cstdint>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/readers/tables/table_plan.h"

namespace headrace {

// After a table has been read: warns of each way in which it may have been read
// otherwise than its author meant, and adds that to `info.details`.
// `left_out_line` is as in csv::Scan.
void ReportDoubts(const csv::TableFile& file, const TablePlan& plan,
                  const CsvOptions& options, int64_t left_out_line,
                  DatasetInfo& info);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_TABLES_TABLE_DOUBTS_H_
