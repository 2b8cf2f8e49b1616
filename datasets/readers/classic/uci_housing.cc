#include "headrace/datasets/readers/uci_housing.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/records.h"
#include "headrace/datasets/codecs/csv/table_file.h"
#include "headrace/datasets/readers/discovery/locate.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/kernels/cast/cast.h"

namespace headrace {
namespace {

constexpr int64_t kFeatures = 13;
constexpr int64_t kColumns = kFeatures + 1;
constexpr std::string_view kNames[kColumns] = {
    "CRIM", "ZN",  "INDUS", "CHAS",    "NOX", "RM",    "AGE",
    "DIS",  "RAD", "TAX",   "PTRATIO", "B",   "LSTAT", "MEDV"};
constexpr int64_t kUnknown = -1;

absl::StatusOr<StoredFile> Locate(const std::string& path) {
  if (std::error_code ignored;
      std::filesystem::is_regular_file(path, ignored)) {
    StoredFile file(path);
    ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head());
    if (const Content content = Sniff(head).content;
        content != Content::kTar && content != Content::kZip)
      return file;
  }
  ABSL_ASSIGN_OR_RETURN(const FoundFiles found,
                        FindFiles(path, {"uci_housing",
                                         {{"housing.data"},
                                          {"housing.csv"},
                                          {"Boston.csv"},
                                          {"BostonHousing.csv"},
                                          {"boston_house_prices.csv"},
                                          {"HousingData.csv"}}}));
  return found.needed[0];
}

// The column of each of kNames in the header, or kUnknown.
std::vector<int64_t> FindNames(const csv::Layout& layout) {
  std::vector<int64_t> places(kColumns, kUnknown);
  for (int64_t column = std::ssize(layout.names); column-- > 0;) {
    std::string name = absl::AsciiStrToUpper(layout.names[column]);
    if (name == "BLACK") name = "B";
    if (name == "PRICE" || name == "TARGET" || name == "MV") name = "MEDV";
    if (const auto* known = std::ranges::find(kNames, name);
        known != std::end(kNames))
      places[known - kNames] = column;
  }
  return places;
}

absl::StatusOr<std::vector<double>> ReadColumns(const csv::TableFile& file,
                                                std::vector<int64_t> places) {
  const csv::Layout& layout = file.layout();
  const int64_t first = layout.has_row_names,
                count = std::ssize(layout.names) - first;
  // Columns with unknown names, or no names, are assumed to be in the official
  // order, unless a known name is out of place.
  bool in_order = count == kColumns;
  for (int64_t i = 0; i < kColumns; ++i)
    in_order &= places[i] == kUnknown || places[i] == first + i;
  if (in_order) std::iota(places.begin(), places.end(), first);

  csv::Scan scan{.suggest_options = false};
  for (int64_t i = 0; i < kColumns; ++i) {
    if (places[i] == kUnknown) {
      return DataLoss(file.name(), ": expected the ", kColumns,
                      " columns of UCI housing, found ", count,
                      " and none named ", kNames[i]);
    }
    scan.columns.push_back({.column = places[i], .may_be_infinite = false});
  }
  std::vector<double> values;
  ABSL_RETURN_IF_ERROR(file.ReadRows(scan, [&](absl::Span<double> rows) {
    values.insert(values.end(), rows.begin(), rows.end());
    return absl::OkStatus();
  }));
  return values;
}

// Reads the StatLib original, a stream of numbers in which line breaks mean
// nothing, and which prose may precede.
absl::StatusOr<std::vector<double>> ReadNumberStream(const csv::TableFile& file,
                                                     int64_t skip_lines) {
  std::vector<double> values;
  ABSL_RETURN_IF_ERROR(file.ReadRecords(
      [&](int64_t line, const std::vector<std::string>& cells) {
        const bool is_prose = 2 * std::ranges::count_if(cells, csv::IsNumber) <=
                              std::ssize(cells);
        if (line <= skip_lines || (values.empty() && is_prose))
          return absl::OkStatus();
        for (size_t i = 0; i < cells.size(); ++i) {
          const double value =
              csv::ParseNumber(cells[i], file.layout().point).value_or(NAN);
          if (!std::isfinite(value))
            return DataLoss(file.name(), ": line ", line, ", column ", i + 1,
                            ": expected a number, found ", Quoted(cells[i]));
          values.push_back(value);
        }
        return absl::OkStatus();
      }));
  if (values.size() % kColumns == 0) return values;
  return DataLoss(file.name(), ": cut off, or not UCI housing: its ",
                  values.size(), " numbers are not whole rows of ", kColumns);
}

void Normalize(std::vector<double>& values) {
  std::vector<double> column(values.size() / kColumns);
  for (int64_t i = 0; i < kFeatures; ++i) {
    for (size_t row = 0; row < column.size(); ++row)
      column[row] = values[row * kColumns + i];
    const auto [lowest, highest] = std::ranges::minmax(column);
    const double mean =
        std::accumulate(column.begin(), column.end(), 0.0) / column.size();
    for (size_t row = 0; row < column.size(); ++row) {
      values[row * kColumns + i] =
          lowest == highest ? 0 : (column[row] - mean) / (highest - lowest);
    }
  }
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenUciHousing(const std::string& path,
                                          const UciHousingOptions& options) {
  const DType dtype = options.dtype.value_or(DefaultDType());
  if (!IsFloat(dtype))
    return InvalidArgument("dtype: the features are floats, not ",
                           NameOf(dtype));
  ABSL_ASSIGN_OR_RETURN(StoredFile stored, Locate(path));
  CsvFormat format = options.format;
  // This table has no missing values, so an empty row is none of its rows.
  format.keep_empty_rows = format.keep_empty_rows.value_or(false);
  ABSL_ASSIGN_OR_RETURN(const csv::TableFile file,
                        csv::TableFile::Open(std::move(stored), format));
  const std::vector<int64_t> places = FindNames(file.layout());
  const bool is_stream = file.layout().delimiter == csv::kSpaces &&
                         !file.layout().has_row_names &&
                         std::ranges::count(places, kUnknown) > kColumns / 2;
  ABSL_ASSIGN_OR_RETURN(
      std::vector<double> values,
      is_stream ? ReadNumberStream(file, options.format.skip_lines.value_or(0))
                : ReadColumns(file, places));

  const int64_t rows = std::ssize(values) / kColumns, train_rows = rows * 4 / 5;
  if (train_rows == 0)
    return DataLoss(file.name(), ": it has ", rows, " rows, too few to split");
  Normalize(values);
  ABSL_ASSIGN_OR_RETURN(
      const Tensor all,
      Tensor::Wrap(values.data(), DType::kFloat64, {rows, kColumns}));
  const Tensor split = options.mode == Split::kTrain
                           ? all.Slice(0, 0, train_rows)
                           : all.Slice(0, train_rows, rows - train_rows);
  ABSL_ASSIGN_OR_RETURN(Tensor features,
                        Cast(split.Slice(1, 0, kFeatures), {dtype}));
  ABSL_ASSIGN_OR_RETURN(Tensor prices,
                        Cast(split.Slice(1, kFeatures, 1), {dtype}));
  DatasetInfo info{.kind = "uci_housing",
                   .split = std::string(NameOf(options.mode)),
                   .dtype = options.dtype,
                   .columns = {kNames, kNames + kFeatures},
                   .details = file.Details()};
  return MakeArrayDataset(std::move(features), std::move(prices), info);
}

Reader UciHousingReader() {
  return MakeReader<UciHousingOptions, OpenUciHousing>(
      "uci_housing",
      "Boston house prices: 13 normalised features and a target.");
}

}  // namespace headrace
