// The Boston housing table, as Paddle prepares it. A sample is 13 features,
// each (x - mean) / (max - min) over all rows, and a label is the price, of
// shape [1]. The first four fifths of the rows are the training split.
//
// `path` is housing.data, the StatLib original or any CSV copy, or a folder or
// archive that holds one. Columns that have names may come in any order.
//
// Its column B is derived from race, for which reason scikit-learn dropped this
// dataset. For new work, use OpenCsv on another table.

#ifndef HEADRACE_DATASETS_READERS_UCI_HOUSING_H_
#define HEADRACE_DATASETS_READERS_UCI_HOUSING_H_

#include <optional>
#include <string>

#include "headrace/datasets/codecs/csv/format.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/reader.h"

namespace headrace {

struct UciHousingOptions {
  Split mode = Split::kTrain;
  std::optional<DType> dtype;
  CsvFormat format;

  void Declare(ParamList& list) {
    DeclareMode(list, mode);
    DeclareDType(list, dtype);
    format.Declare(list);
  }
};

absl::StatusOr<DatasetPtr> OpenUciHousing(
    const std::string& path, const UciHousingOptions& options = {});

Reader UciHousingReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_UCI_HOUSING_H_
