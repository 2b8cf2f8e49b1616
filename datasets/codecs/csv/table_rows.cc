// TableFile::ReadRows.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/cell_memo.h"
#include "headrace/datasets/codecs/csv/records.h"
#include "headrace/datasets/codecs/csv/table_file.h"
#include "headrace/kernels/scan/scan.h"

namespace headrace::csv {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t kNotLookedUp = -1;
constexpr std::string_view kEmptyRow =
    "the row is empty; set keep_empty_rows=False to leave such rows out, or "
    "else set missing to drop, fill or keep";

// The empty rows since the last row of data. They count only if more follows.
struct Gap {
  int64_t line = 0;  // Of the first.
  int64_t rows = 0;
};

}  // namespace

// Some whole records on their way from text to values. Parse() may run on many
// blocks at once; Read() and Deliver() go in the file's order.
class TableFile::Block {
 public:
  Block(const TableFile& table, const Scan& scan)
      : table_(table), layout_(table.layout_), scan_(scan) {
    for (size_t place = 0; place < width(); ++place) {
      largest_ = std::min(largest_, scan.columns[place].largest);
      if (scan.columns[place].categories != nullptr)
        text_places_.push_back(place);
    }
    if (!table.format_.missing_values) return;
    for (const std::string& marker : *table.format_.missing_values) {
      if (const std::optional<double> value =
              ParseNumber(marker, layout_.point))
        numeric_markers_.push_back(*value);
    }
  }

  // False if nothing follows this block.
  bool Read(BlockReader& reader, bool is_first) {
    is_first_ = is_first;
    absl::StatusOr<std::optional<Fault>> result = reader.Next(text_);
    status_ = result.status();
    fault_ = std::move(result).value_or(std::nullopt);
    pending_ = true;
    return status_.ok() && !fault_ && !text_.empty();
  }

  void Parse() {
    if (!pending_ || !status_.ok()) return;
    values_size_ = data_end_ = 0;
    if (fault_) return;
    // Each stage sees only what lies before the last one's fault.
    fault_ =
        records_.Split(text_, layout_.delimiter, table_.format_.max_columns,
                       table_.EmptyRowsToKeep());
    ChooseCells();
    if (IsPadded()) TrimNumbers();
    if (values_.size() < values_size_) {
      values_.resize(values_size_);
      rest_.resize(values_size_);
    }
    ParseDecimals(text_, {spans_.data(), values_size_}, layout_.point,
                  values_.data());
    ParseTheRest();
    if (scan_.drop_incomplete_rows) DropIncompleteRows();
  }

  absl::Status Deliver(
      int64_t& line, Gap& gap,
      absl::FunctionRef<absl::Status(absl::Span<double>)> sink) {
    if (!std::exchange(pending_, false) || !status_.ok()) return status_;
    if (data_end_ > 0)
      ABSL_RETURN_IF_ERROR(DeliverGap(std::exchange(gap, {}), sink));
    LookUpCategories();
    if (fault_) {
      line += CountLineEnds(std::string_view(text_).substr(0, fault_->offset));
      return DataLoss(table_.name(), ": line ", line,
                      fault_->message.starts_with("column") ? ", " : ": ",
                      fault_->message);
    }
    for (size_t i = data_end_; i < records_.size(); ++i) {
      if (KindAt(i) != RecordKind::kEmptyRow || gap.rows++ > 0) continue;
      gap.line = line + CountLineEnds(std::string_view(text_).substr(
                            0, records_[i][0].begin));
    }
    line += records_.line_ends();
    return sink({values_.data(), values_size_});
  }

 private:
  size_t width() const { return scan_.columns.size(); }

  RecordKind KindAt(size_t record) const {
    return KindOf(text_, records_[record], layout_.names.size());
  }

  absl::Status DeliverGap(
      Gap gap, absl::FunctionRef<absl::Status(absl::Span<double>)> sink) const {
    if (gap.rows == 0 || scan_.drop_incomplete_rows) return absl::OkStatus();
    if (!std::ranges::all_of(scan_.columns, &ColumnScan::may_be_missing))
      return DataLoss(table_.name(), ": line ", gap.line, ": ", kEmptyRow);
    for (std::vector<double> row; gap.rows > 0; --gap.rows) {
      row.assign(width(), kMissing);
      ABSL_RETURN_IF_ERROR(sink(absl::MakeSpan(row)));
    }
    return absl::OkStatus();
  }

  void ChooseCells() {
    const size_t expected = layout_.names.size();
    // A row takes a byte for each cell, so short records cannot inflate this.
    const size_t most =
        std::min(records_.size(), text_.size() / expected + 1) * width();
    if (spans_.size() < most) spans_.resize(most);
    TextSpan* chosen = spans_.data();
    data_end_ = records_.size();
    while (table_.DropsLastEmptyRows() && data_end_ > 0 &&
           (KindAt(data_end_ - 1) == RecordKind::kEmptyRow ||
            KindAt(data_end_ - 1) == RecordKind::kNoRow))
      --data_end_;
    for (size_t i = 0; i < data_end_; ++i) {
      const absl::Span<const TextSpan> cells = records_[i];
      if (cells.size() != expected) [[unlikely]] {
        const RecordKind kind = KindAt(i);
        if (kind == RecordKind::kNoRow) continue;
        if (kind == RecordKind::kWrongWidth) {
          fault_ = WrongWidth(text_, cells, expected);
          break;
        }
      }
      for (const ColumnScan& column : scan_.columns)
        *chosen++ = cells[column.column];
    }
    values_size_ = chosen - spans_.data();
  }

  // As in "1, 2". A wrong answer costs only time.
  bool IsPadded() const {
    return values_size_ > 0 &&
           std::any_of(spans_.begin(), spans_.begin() + width(),
                       [&](TextSpan cell) {
                         return At(text_, cell).starts_with(' ') ||
                                At(text_, cell).ends_with(' ');
                       });
  }

  void TrimNumbers() {
    const char* const text = text_.data();
    for (size_t row = 0; row < values_size_; row += width()) {
      for (size_t place = 0; place < width(); ++place) {
        if (scan_.columns[place].categories != nullptr) continue;
        auto [begin, end] = spans_[row + place];
        while (begin < end && text[begin] == ' ') ++begin;
        while (begin < end && text[end - 1] == ' ') --end;
        spans_[row + place] = {begin, end};
      }
    }
  }

  // The cells whose values the kernel has not settled. It lists them without a
  // branch, because missing values lie at random.
  absl::Span<const size_t> FindTheRest() {
    const absl::Span<double> values(values_.data(), values_size_);
    for (const double marker : numeric_markers_)
      std::ranges::replace(values, marker, kMissing);
    for (const size_t place : text_places_) {
      for (size_t i = place; i < values.size(); i += width())
        values[i] = kMissing;
    }
    const double largest = largest_;
    size_t* end = rest_.data();
    for (size_t i = 0; i < values.size(); ++i) {
      *end = i;
      end += std::abs(values[i]) <= largest ? 0 : 1;
    }
    return absl::MakeSpan(rest_.data(), end);
  }

  void ParseTheRest() {
    const absl::Span<const size_t> rest = FindTheRest();
    memo_.Reset(rest.size());
    codes_.clear();
    size_t row = 0;  // Where it starts.
    for (const size_t i : rest) {
      if (i - row >= width()) row = i - i % width();
      const ColumnScan& column = scan_.columns[i - row];
      const std::string_view cell = At(text_, spans_[i]);
      double& value = values_[i];
      const auto [slot, holds, tail] =
          memo_.Find(text_, spans_[i], column.categories);
      if (holds && (column.may_be_missing || !std::isnan(slot.value))) {
        value = slot.value;
        continue;
      }
      if (!ParseCell(column, spans_[i], value)) {
        values_size_ = row;
        return;
      }
      // Another column may refuse a large value, and what a quote means depends
      // on what stands around the cell.
      if (!(std::abs(value) > largest_) &&
          (column.categories == nullptr || !absl::StrContains(cell, '"')))
        slot = {cell, column.categories, tail, value};
    }
  }

  void DropIncompleteRows() {
    size_t kept = 0;
    for (size_t row = 0; row < values_size_; row += width()) {
      bool complete = true;
      for (size_t place = 0; place < width(); ++place) {
        complete &= !std::isnan(values_[row + place]);
        values_[kept + place] = values_[row + place];
        spans_[kept + place] = spans_[row + place];
      }
      kept += complete ? width() : 0;
    }
    values_size_ = kept;
  }

  // `value` is the kernel's result. A category is left as an index of `codes_`.
  bool ParseCell(const ColumnScan& column, TextSpan span, double& value) {
    const std::string_view cell = Trim(At(text_, span));
    const auto& markers = table_.format_.missing_values;
    if (!(markers && IsMissing(cell, markers))) {
      if (column.categories != nullptr) {
        const Meaning meaning = MeaningOf(column, cell);
        if (meaning == Meaning::kEither) {
          return Fail(
              column, span,
              absl::StrCat(
                  Quoted(cell),
                  " may be a category or a missing value; set "
                  "missing_values=['NA'] to keep it, or missing_values=['NA', ",
                  Quoted(cell), "] if it is missing"));
        }
        if (meaning == Meaning::kCategory) {
          value = static_cast<double>(codes_.size());
          codes_.push_back(kNotLookedUp);
          return true;
        }
      } else {
        if (std::isnan(value))
          value = ParseNumber(cell, layout_.point).value_or(kMissing);
        if (!std::isnan(value)) return CheckNumber(column, span, cell, value);
        if (!IsMissing(cell, markers))
          return Fail(column, span, NotANumber(column, span, cell));
      }
    }
    value = kMissing;
    return column.may_be_missing || FailOnMissing(column, span, cell);
  }

  // `cell` is none of the stated missing values.
  Meaning MeaningOf(const ColumnScan& column, std::string_view cell) const {
    if (table_.format_.missing_values) return Meaning::kCategory;
    const Meaning meaning = MeaningAmongCategories(cell);
    if (meaning != Meaning::kEither) return meaning;
    const Categories& known = *column.categories;
    if (known.closed && known.codes.contains(std::string(cell)))
      return Meaning::kCategory;
    // Among numbers, pandas and R agree that NaN is missing.
    return layout_.holds_numbers[column.column] &&
                   absl::EqualsIgnoreCase(cell, "nan")
               ? Meaning::kMissing
               : meaning;
  }

  bool FailOnMissing(const ColumnScan& column, TextSpan span,
                     std::string_view cell) {
    size_t record = 0;
    while (records_[record].back().end < span.begin) ++record;
    if (table_.DropsLastEmptyRows() &&
        KindAt(record) == RecordKind::kEmptyRow) {
      fault_ = {span.begin, std::string(kEmptyRow)};
      return false;
    }
    return Fail(column, span,
                absl::StrCat("a value is missing: found ",
                             cell.empty() ? "an empty cell" : Quoted(cell),
                             Suggest("; set missing to drop, fill or keep")));
  }

  bool CheckNumber(const ColumnScan& column, TextSpan span,
                   std::string_view cell, double value) {
    if (!layout_.point_is_sure && absl::StrContains(cell, ',') &&
        ParseNumber(cell, ','))
      return Fail(column, span, BothWays(cell));
    if (std::isinf(value))
      return column.may_be_infinite ||
             Fail(column, span,
                  absl::StrCat("expected a finite number, found ",
                               Quoted(cell)));
    return std::abs(value) <= column.largest ||
           Fail(column, span,
                absl::StrCat(Quoted(cell), " is too large for the dtype"));
  }

  std::string NotANumber(const ColumnScan& column, TextSpan span,
                         std::string_view cell) const {
    if (!IsUtf8(cell)) return table_.WrongEncoding(cell);
    const std::string message =
        absl::StrCat("expected a number, found ", Quoted(cell));
    if (IsNumber(cell))
      return absl::StrCat(message, "; the decimal mark is taken to be '",
                          std::string(1, layout_.point),
                          "', which decimal sets");
    const bool in_first_row = is_first_ && span.begin <= records_[0].back().end;
    const std::string_view advice =
        layout_.holds_text[column.column] ? std::string_view(scan_.text_advice)
        : in_first_row ? "; list a text column in categorical or exclude"
                       : "; missing_values lists what stands for no value";
    if (!in_first_row) return absl::StrCat(message, Suggest(advice));
    return absl::StrCat(
        message, Suggest(advice), "; if this line is not data, set ",
        layout_.header_line > 0 ? "skip_after_header or skip_lines"
                                : "header or skip_lines");
  }

  void LookUpCategories() {
    if (text_places_.empty()) return;
    for (size_t row = 0; row < values_size_; row += width()) {
      for (const size_t place : text_places_) {
        double& value = values_[row + place];
        if (std::isnan(value)) continue;
        int64_t& code = codes_[static_cast<int64_t>(value)];
        if (code == kNotLookedUp &&
            !LookUp(scan_.columns[place], spans_[row + place], code))
          return;
        value = static_cast<double>(code);
      }
    }
  }

  bool LookUp(const ColumnScan& column, TextSpan span, int64_t& code) {
    auto& codes = column.categories->codes;
    const bool closed = column.categories->closed;
    const std::string text(Trim(Unquote(text_, span)));
    if (!IsUtf8(text)) return Fail(column, span, table_.WrongEncoding(text));
    const auto found =
        closed ? codes.find(text) : codes.try_emplace(text, codes.size()).first;
    if (found == codes.end())
      return Fail(
          column, span,
          absl::StrCat(Quoted(text), " is not among the known categories"));
    if (text.size() > kMaxTextBytes || codes.size() > kMaxCategories) {
      return Fail(
          column, span,
          absl::StrCat(Quoted(text), " is past the limit of ", kMaxCategories,
                       " categories of ", kMaxTextBytes, " bytes"));
    }
    code = found->second;
    return true;
  }

  std::string_view Suggest(std::string_view advice) const {
    return scan_.suggest_options ? advice : "";
  }

  bool Fail(const ColumnScan& column, TextSpan span, std::string_view message) {
    const std::string& name = layout_.names[column.column];
    fault_ = {span.begin, absl::StrCat("column ", column.column + 1,
                                       name.empty() ? "" : " " + Quoted(name),
                                       ": ", message)};
    return false;
  }

  const TableFile& table_;
  const Layout& layout_;
  const Scan& scan_;
  double largest_ = std::numeric_limits<double>::max();
  std::vector<size_t> text_places_;      // In a scanned row.
  std::vector<double> numeric_markers_;  // Missing values such as -999.

  bool pending_ = false;
  bool is_first_ = false;
  absl::Status status_;
  std::optional<Fault> fault_;
  std::string text_;
  Records records_;
  size_t data_end_ = 0;  // The records from here on may be the start of a Gap.
  std::vector<TextSpan> spans_;
  std::vector<double> values_;
  std::vector<size_t> rest_;
  size_t values_size_ = 0;  // The three vectors only grow.
  CellMemo memo_;
  std::vector<int64_t> codes_;
};

absl::Status TableFile::ReadRows(
    const Scan& scan,
    absl::FunctionRef<absl::Status(absl::Span<double>)> sink) const {
  ABSL_ASSIGN_OR_RETURN(StreamPtr stream, StreamFrom(layout_.data_offset));
  BlockReader reader(std::move(stream), layout_.delimiter,
                     format_.max_line_bytes);

  // Two sets of blocks take turns. While one is parsed, a single task delivers
  // the other and fills it again.
  const int threads = ParallelWidth();
  const size_t set_size = threads == 1 ? 1 : std::clamp(threads, 6, 12);
  std::vector<Block> parsing(set_size, Block(*this, scan)), moving = parsing;
  int64_t line = layout_.data_line, blocks_read = 0;
  Gap gap;
  bool more = true;
  absl::Status status;
  const auto move = [&] {
    for (Block& block : moving) {
      if (status = block.Deliver(line, gap, sink); !status.ok()) return;
      if (more) more = block.Read(reader, blocks_read++ == 0);
    }
  };
  // After the last read, one turn parses and another delivers.
  for (int turns_left = 2; turns_left > 0 && status.ok();
       parsing.swap(moving)) {
    if (!more) --turns_left;
    ParallelFor(set_size + 1, 1, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task)
        task == 0 ? move() : parsing[task - 1].Parse();
    });
  }
  return status;
}

}  // namespace headrace::csv
