#ifndef HEADRACE_DATASETS_READERS_TABLES_CSV_OPTIONS_H_
#define HEADRACE_DATASETS_READERS_TABLES_CSV_OPTIONS_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/datasets/codecs/csv/column.h"
#include "headrace/datasets/codecs/csv/format.h"
#include "headrace/datasets/reader.h"
#include "headrace/datasets/storage/remote_options.h"

namespace headrace {

enum class Missing { kError, kDrop, kFill, kKeep };

constexpr auto EnumNames(Missing) {
  using enum Missing;
  return std::to_array<EnumName<Missing>>(
      {{kError, "error"}, {kDrop, "drop"}, {kFill, "fill"}, {kKeep, "keep"}});
}

enum class Fill { kMean, kMedian };

constexpr auto EnumNames(Fill) {
  return std::to_array<EnumName<Fill>>(
      {{Fill::kMean, "mean"}, {Fill::kMedian, "median"}});
}

enum class Scale { kRange, kDeviation, kPercentiles };

constexpr auto EnumNames(Scale) {
  using enum Scale;
  return std::to_array<EnumName<Scale>>({{kRange, "range"},
                                         {kDeviation, "deviation"},
                                         {kPercentiles, "percentiles"}});
}

struct CsvOptions {
  std::vector<Column> target;
  std::vector<Column> features;
  std::vector<Column> exclude;
  std::vector<Column> categorical;
  bool one_hot = false;

  Missing missing = Missing::kError;
  Fill fill = Fill::kMean;
  std::optional<double> fill_value;

  std::optional<Scale> scale;
  std::vector<double> percentiles = {25, 75};
  std::optional<std::string> statistics;
  std::optional<std::string> save_statistics;

  Split mode = Split::kTrain;
  double test_fraction = 0;
  uint64_t seed = 0;

  std::optional<DType> dtype;
  CsvFormat format;
  RemoteOptions remote;

  void Declare(ParamList& list) {
    list.Optional("target", target,
                  "The columns of the label, by name or by position from 0. "
                  "One categorical column gives class labels.");
    list.Optional("features", features,
                  "The columns of the sample, in this order. Empty means all "
                  "others but a column of row names.");
    list.Optional("exclude", exclude, "Columns that are not features.");
    list.Optional("categorical", categorical,
                  "Columns of text. Each value becomes its position among the "
                  "column's sorted values.");
    list.Optional("one_hot", one_hot,
                  "Gives each category of a feature a column of its own.");
    list.Optional("missing", missing,
                  "What a missing value does: fails, drops its row, is filled, "
                  "or is kept as NaN. A target is never filled.");
    list.Optional("fill", fill,
                  "What fills a number, from the training rows. A category is "
                  "filled with the most frequent one.");
    list.Optional("fill_value", fill_value,
                  "A constant that fills a number instead.")
        .Between(std::numeric_limits<double>::lowest(),
                 std::numeric_limits<double>::max());
    list.Optional(
        "scale", scale,
        "From the training rows: (x - min) / (max - min), (x - mean) / std, or "
        "(x - median) / the distance between two percentiles.");
    list.Optional("percentiles", percentiles,
                  "The two percentiles of scale=percentiles.")
        .Between(0, 100);
    list.Optional("statistics", statistics,
                  "A file from save_statistics. Its features, categories, "
                  "fills and scaling are applied, and none are computed.")
        .Path();
    list.Optional("save_statistics", save_statistics,
                  "A JSON file to write those to.")
        .Path();
    DeclareMode(list, mode);
    list.Optional(
            "test_fraction", test_fraction,
            "The share of rows, drawn at random, that form the test split.")
        .Between(0, 1);
    list.Optional("seed", seed, "Decides which rows form the test split.");
    DeclareDType(list, dtype);
    format.Declare(list);
    remote.Declare(list, /*has_cache=*/false);
  }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_TABLES_CSV_OPTIONS_H_
