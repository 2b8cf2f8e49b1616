#include "headrace/datasets/codecs/csv/layout.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/first_row.h"
#include "headrace/datasets/codecs/csv/reading.h"
#include "headrace/datasets/codecs/csv/records.h"

namespace headrace::csv {
namespace {

class Detector {
 public:
  Detector(std::string_view head, const CsvFormat& format,
           absl::Span<const std::string> wanted_names)
      : head_(head), format_(format), wanted_names_(wanted_names) {}

  absl::StatusOr<Layout> Run() && {
    ABSL_RETURN_IF_ERROR(ChooseDelimiter());
    if (rows().empty()) return DataLoss("it has no rows");
    FindNumericColumns();
    if (!FindHeader()) TrustFirstWidth();
    const std::optional<size_t> header = FindHeader();
    ABSL_ASSIGN_OR_RETURN(const size_t first,
                          header ? *header + 1 + format_.skip_after_header
                                 : FirstRowWithoutHeader());
    if (first >= rows().size())
      return reading_.fault ? Error(*reading_.fault)
                            : DataLoss("it has a header but no rows");
    if (!header && !format_.header) ABSL_RETURN_IF_ERROR(DoubtFirstRow(first));
    NameColumns(header, first);
    FindTextColumns(first);
    const size_t offset = StartOfData(first);
    layout_.data_offset = start_ + offset;
    layout_.data_line = LineOf(offset);
    ABSL_RETURN_IF_ERROR(ChoosePoint(first));
    return std::move(layout_);
  }

 private:
  const std::vector<Row>& rows() const { return reading_.rows; }
  int64_t LineOf(size_t offset) const {
    return 1 + CountLineEnds(head_.substr(0, start_ + offset));
  }
  absl::Status Error(const Fault& fault) const {
    return DataLoss("line ", LineOf(fault.offset), ": ", fault.message);
  }

  absl::Status ChooseDelimiter() {
    for (int64_t i = 0; i < format_.skip_lines.value_or(0); ++i)
      start_ = NextLine(head_, start_);

    // A first line such as "sep=;" is Excel's hint for the delimiter. A
    // spreadsheet may have quoted or padded it.
    std::optional<char> known;
    const std::string_view line = absl::StripPrefix(head_.substr(start_), "\"");
    if (line.size() > 4 && absl::StartsWithIgnoreCase(line, "sep=") &&
        ParseDelimiter(line.substr(4, 1)).ok()) {
      known = line[4];
      start_ = NextLine(head_, start_);
    }
    if (format_.delimiter) {
      ABSL_ASSIGN_OR_RETURN(known, ParseDelimiter(*format_.delimiter));
    }

    const std::string_view text = head_.substr(start_);
    reading_ =
        known ? Read(text, *known, format_) : LikeliestReading(text, format_);
    if (reading_.fault && (reading_.fault->is_limit || rows().empty()))
      return Error(*reading_.fault);
    layout_.delimiter = reading_.delimiter;
    return absl::OkStatus();
  }

  void FindNumericColumns() {
    std::vector<int64_t> balance(reading_.width);
    numeric_.assign(reading_.width, false);
    extent_ = 0;
    bool seen_number = false;
    for (const Row& row : rows()) {
      seen_number |= row.Count(Kind::kNumber) > 0;
      if (row.width() != reading_.width || !seen_number) continue;
      extent_ = std::max(extent_, row.extent());
      for (int64_t i = 0; i < row.width(); ++i) {
        balance[i] +=
            (row.kinds[i] == Kind::kNumber) - (row.kinds[i] == Kind::kText);
        if (row.kinds[i] == Kind::kNumber || row.kinds[i] == Kind::kText)
          numeric_[i] = balance[i] >= 0;
      }
    }
    for (const Row& row : rows()) {
      if (!seen_number && row.width() == reading_.width)
        extent_ = std::max(extent_, row.extent());
    }
    if (extent_ == 0) extent_ = reading_.width;
  }

  // The count of the row's numbers minus that of its text cells, in the numeric
  // columns only.
  int64_t Balance(const Row& row) const {
    const int64_t shift = LacksRowNames(row);
    int64_t balance = 0;
    for (int64_t i = 0; i < std::min(row.width(), reading_.width - shift);
         ++i) {
      if (numeric_[i + shift])
        balance +=
            (row.kinds[i] == Kind::kNumber) - (row.kinds[i] == Kind::kText);
    }
    return balance;
  }

  bool Fits(const Row& row) const {
    return row.width() >= extent_ && row.extent() <= reading_.width;
  }
  bool IsFull(const Row& row) const {
    return 2 * (row.filled() + (row.kinds[0] == Kind::kEmpty)) > extent_;
  }

  // Whether `row` is a header that is one cell short because the rows below
  // start with a quoted row name, as R's write.table writes them.
  bool LacksRowNames(const Row& row) const {
    const auto quoted = [&](const Row& any) {
      return reading_.text[any.offset] == '"';
    };
    return row.width() == extent_ - 1 && &row != &rows().back() &&
           quoted(row) && quoted((&row)[1]) && row.Count(Kind::kNumber) == 0;
  }

  // Whether `row` is the header that pandas gives to unnamed columns: 0, 1, 2
  // and so on. To differ from data it must stand above fractions, or start with
  // the empty name of the index column.
  bool IsPositions(const Row& row) const {
    const int64_t first = row.kinds[0] == Kind::kEmpty;
    if (row.width() < 2 || &row == &rows().back()) return false;
    for (int64_t i = first; i < row.width(); ++i) {
      if (reading_.Cell(row, i) != absl::StrCat(i - first)) return false;
    }
    const Row& next = (&row)[1];
    return first == 1 || std::ranges::all_of(next.cells, [&](TextSpan cell) {
             return HasMark(At(reading_.text, cell));
           });
  }

  bool HoldsWantedName(const Row& row) const {
    return std::ranges::any_of(row.cells, [&](TextSpan cell) {
      return std::ranges::any_of(wanted_names_, [&](const std::string& name) {
        return absl::EqualsIgnoreCase(Trim(At(reading_.text, cell)), name);
      });
    });
  }

  // Whether most cells of `row` appear again lower in their columns. In a table
  // of categories that marks data, since a header's names do not recur.
  bool RecursBelow(const Row& row) const {
    int64_t recurring = 0;
    for (int64_t i = 0; i < row.width(); ++i) {
      recurring +=
          std::any_of(&row + 1, &rows().back() + 1, [&](const Row& below) {
            return i < below.width() &&
                   reading_.Cell(below, i) == reading_.Cell(row, i);
          });
    }
    return 2 * recurring > row.width();
  }

  // The header is the row with the most distinct names, among the rows of text
  // above the numbers.
  std::optional<size_t> FindHeader() const {
    if (format_.header == false) return std::nullopt;
    if (format_.header && format_.skip_lines) return 0;
    const bool has_numbers = std::ranges::count(numeric_, true) > 0;
    std::optional<size_t> best;
    size_t most_names = 0;
    for (size_t i = 0; i < (format_.skip_lines ? 1 : rows().size()); ++i) {
      const Row& row = rows()[i];
      if ((!Fits(row) && !LacksRowNames(row)) || !IsFull(row)) continue;
      if (has_numbers && Balance(row) >= 0) {
        if (row.is_comment) continue;
        return !best && (format_.header || IsPositions(row) ||
                         HoldsWantedName(row))
                   ? i
                   : best;
      }
      if (!has_numbers && !format_.header && RecursBelow(row)) break;
      std::set<std::string_view> names;
      for (int64_t column = 0; column < row.width(); ++column)
        names.insert(reading_.Cell(row, column));
      // An empty first cell heads the row names, and so counts as a name.
      if (row.kinds[0] != Kind::kEmpty) names.erase("");
      // A comment row is replaced by any later candidate, and any other row
      // only by one with more names.
      if (!best || names.size() > most_names || rows()[*best].is_comment) {
        best = i;
        most_names = names.size();
      }
      if (!has_numbers && !row.is_comment) break;
    }
    return best;
  }

  size_t FirstRowAfterTitles() const {
    if (format_.skip_lines) return 0;
    const auto is_title = [&](const Row& row) {
      if (row.is_comment) return true;
      if (!Fits(row))
        return row.Count(Kind::kText) > row.Count(Kind::kNumber) ||
               (row.Count(Kind::kText) > 0 && !IsFull(row));
      return row.Count(Kind::kNumber) + row.Count(Kind::kMissing) == 0 &&
             !IsFull(row) && Balance(row) < 0;
    };
    return std::ranges::find_if_not(rows(), is_title) - rows().begin();
  }

  // If the first row of data is not of the usual width, the table is refused
  // either way. The error must not blame that row if a header agrees with it,
  // or if as many rows do as with the others.
  void TrustFirstWidth() {
    const auto has_number = [](const Row& row) {
      return !row.is_comment && row.Count(Kind::kNumber) > 0;
    };
    const size_t first =
        std::ranges::find_if(
            rows().begin() + static_cast<ptrdiff_t>(FirstRowAfterTitles()),
            rows().end(), has_number) -
        rows().begin();
    if (first == rows().size() || Fits(rows()[first])) return;
    const int64_t width = rows()[first].width();
    const auto count = [&](int64_t cells) {
      return std::ranges::count(rows(), cells, &Row::width);
    };
    if ((first == 0 || rows()[first - 1].width() != width) &&
        count(width) < count(reading_.width))
      return;
    reading_.width = width;
    FindNumericColumns();
  }

  absl::Status DoubtFirstRow(size_t first) const {
    if (!MayBeHeader(reading_, first)) return absl::OkStatus();
    const Row& row = rows()[first];
    return DataLoss(
        "line ", LineOf(row.offset), ": ",
        Quoted(At(reading_.text, {row.cells[0].begin, row.cells.back().end})),
        " may be a row of data or a header of numbers; set header to True or "
        "False, as in header=True if it names the columns");
  }

  void FindTextColumns(size_t first) {
    std::vector<int64_t> words(layout_.names.size());
    for (const Row& row : absl::MakeSpan(rows()).subspan(first)) {
      for (int64_t i = 0; i < std::min(row.width(), std::ssize(words)); ++i)
        words[i] +=
            (row.kinds[i] == Kind::kText) - (row.kinds[i] == Kind::kNumber);
    }
    for (const int64_t more : words) {
      layout_.holds_text.push_back(more > 0);
      layout_.holds_numbers.push_back(more < 0);
    }
  }

  // The sampled rows leave out empty ones, which may be the first of the data.
  size_t StartOfData(size_t first) const {
    const size_t above =
        first == 0
            ? 0
            : NextLine(reading_.text, rows()[first - 1].cells.back().end);
    const size_t offset = rows()[first].offset;
    if (above >= offset || (first > 0 && layout_.header_line == 0))
      return offset;
    const std::string_view between =
        reading_.text.substr(above, offset - above);
    return format_.keep_empty_rows == true ||
                   (layout_.names.size() == 1 && layout_.header_line > 0) ||
                   between.find_first_not_of(" \t\r\n`") != between.npos
               ? above
               : offset;
  }

  absl::StatusOr<size_t> FirstRowWithoutHeader() const {
    const size_t first = FirstRowAfterTitles();
    if (first == 0 || first == rows().size()) return 0;

    // The row above the data may be not a title but a header of the wrong
    // width, as happens when decimal commas are not quoted.
    const Row& above = rows()[first - 1];
    const int64_t line = LineOf(above.offset);
    const bool adjacent = line + 1 == LineOf(rows()[first].offset);
    const bool has_points =
        absl::StrContains(reading_.text.substr(rows()[first].offset), '.');
    const bool suspect =
        above.filled() > 1
            ? layout_.delimiter != kSpaces || 2 * above.filled() > extent_
            : layout_.delimiter == ',' && extent_ == 2 && !has_points;
    if (above.is_comment || Fits(above) || !adjacent || !suspect) return first;
    return DataLoss("line ", line, " has ", above.width(), " names, but line ",
                    line + 1, " has ", rows()[first].width(),
                    " cells when split at each ",
                    DelimiterName(layout_.delimiter),
                    ". If that is a title, set skip_lines=", line,
                    "; if the delimiter is another, set delimiter");
  }

  void NameColumns(std::optional<size_t> header, size_t first) {
    std::vector<std::string>& names = layout_.names;
    if (!header) {
      names.resize(Fits(rows()[first])
                       ? std::max(extent_, rows()[first].extent())
                       : extent_);
      layout_.has_empty_last_column = reading_.width > std::ssize(names);
      return;
    }
    const Row& row = rows()[*header];
    layout_.header_line = LineOf(row.offset);
    if (LacksRowNames(row)) names.emplace_back();
    for (int64_t i = 0; i < row.extent(); ++i)
      names.emplace_back(Trim(Unquote(reading_.text, row.cells[i])));
    // np.savetxt writes the header as a comment, after a '#'.
    if (row.is_comment && names[0].starts_with('#'))
      names[0] = std::string(Trim(names[0].substr(1)));
    names.resize(std::max(std::ssize(names), std::min(extent_, row.width())));
    layout_.has_row_names =
        names.size() > 1 && (names[0].empty() || names[0] == "rownames" ||
                             names[0] == "Unnamed: 0");
  }

  // Chooses the decimal mark. A cell that is a number with only one of '.' and
  // ',' votes for that one.
  absl::Status ChoosePoint(size_t first) {
    if (format_.decimal) {
      if (format_.decimal != "." && format_.decimal != ",")
        return InvalidArgument("decimal: expected '.' or ',', found ",
                               Quoted(*format_.decimal));
      layout_.point = (*format_.decimal)[0];
      layout_.point_is_sure = true;
      return absl::OkStatus();
    }
    int64_t points = 0, commas = 0;
    std::optional<Fault> doubt;
    std::vector<bool> has_whole(reading_.width), has_doubtful(reading_.width);
    for (const Row& row : absl::MakeSpan(rows()).subspan(first)) {
      for (int64_t i = 0; i < std::min(row.width(), reading_.width); ++i) {
        if (row.kinds[i] != Kind::kNumber) continue;
        const std::string_view cell = reading_.Cell(row, i);
        if (!HasMark(cell)) {
          has_whole[i] = true;
          continue;
        }
        const std::optional<double> with_point = ParseNumber(cell, '.'),
                                    with_comma = ParseNumber(cell, ',');
        points += !with_comma;
        commas += !with_point;
        // "850" and "1.234" in one column may be German thousands.
        if (with_point == with_comma) has_whole[i] = true;
        if (with_point != with_comma && absl::StrContains(cell, '.')) {
          has_doubtful[i] = true;
          if (!doubt) doubt = Fault{row.offset, BothWays(cell)};
        }
      }
    }
    layout_.point = commas > points ? ',' : '.';
    layout_.point_is_sure = points + commas > 0;
    if (layout_.point_is_sure || layout_.delimiter != ';')
      return absl::OkStatus();
    for (int64_t i = 0; i < reading_.width; ++i) {
      if (has_whole[i] && has_doubtful[i]) return Error(*doubt);
    }
    return absl::OkStatus();
  }

  const std::string_view head_;
  const CsvFormat& format_;
  const absl::Span<const std::string> wanted_names_;
  size_t start_ = 0;  // Of the text that `reading_` covers.
  Reading reading_;
  std::vector<bool> numeric_;
  int64_t extent_ = 0;  // How many columns the data fills.
  Layout layout_;
};

}  // namespace

absl::StatusOr<Layout> DetectLayout(
    std::string_view head, const CsvFormat& format,
    absl::Span<const std::string> wanted_names) {
  return Detector(head, format, wanted_names).Run();
}

}  // namespace headrace::csv
