#include "headrace/datasets/codecs/csv/records.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_replace.h"
#include "headrace/datasets/codecs/csv/cell.h"

namespace headrace::csv {
namespace {

constexpr size_t kNone = std::string_view::npos;

// With its cells and values, a block stays in the second-level cache.
constexpr size_t kBlockBytes = 128 << 10;

bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

// Whether only spaces lie between the start of a cell and `quote`.
bool OpensCell(std::string_view text, size_t quote, char delimiter) {
  while (delimiter != kSpaces && quote > 0 && text[quote - 1] == ' ') --quote;
  if (quote == 0) return true;
  const char before = text[quote - 1];
  return before == delimiter || IsLineEnd(before) ||
         (delimiter == kSpaces && before == '\t');
}

size_t ClosingQuote(std::string_view text, size_t opening) {
  size_t quote = text.find('"', opening + 1);
  while (quote != kNone && quote + 1 < text.size() && text[quote + 1] == '"')
    quote = text.find('"', quote + 2);
  return quote;
}

// The last offset that is known to be outside quotes without reading the text
// before it, or 0. That is the end of an odd run of quotes that cannot open a
// cell: such a run either closes a cell, or is ordinary text.
size_t LastSureOutside(std::string_view text, char delimiter) {
  size_t first = text.size();
  while (const void* quote = memrchr(text.data(), '"', first)) {
    const size_t last = static_cast<const char*>(quote) - text.data();
    for (first = last; first > 0 && text[first - 1] == '"';) --first;
    if ((last - first) % 2 == 0 && !OpensCell(text, first, delimiter))
      return last + 1;
  }
  return 0;
}

// The offset after the last line end that is outside quotes, or 0. The search
// starts at `from`, which is outside them.
size_t AfterLastRecord(std::string_view text, size_t from, char delimiter) {
  size_t size = 0;
  while (true) {
    size_t quote = text.find('"', from);
    while (quote != kNone && !OpensCell(text, quote, delimiter))
      quote = text.find('"', quote + 1);
    size_t end = std::min(quote, text.size());
    while (end > from && !IsLineEnd(text[end - 1])) --end;
    if (end > from) size = end;
    if (quote == kNone || (quote = ClosingQuote(text, quote)) == kNone)
      return size;
    from = quote + 1;
  }
}

// The size of the longest prefix that is whole records. One thread does this
// for every block, so for speed it tracks only the quotes near the end.
size_t WholeRecordsSize(std::string_view text, char delimiter) {
  // The '\r' may be half of a CRLF.
  if (text.ends_with('\r')) text.remove_suffix(1);
  while (!text.empty() && !IsLineEnd(text.back())) text.remove_suffix(1);
  if (text.empty()) return 0;
  const size_t from = LastSureOutside(text, delimiter);
  const size_t size = AfterLastRecord(text, from, delimiter);
  return size > 0 || from == 0 ? size : AfterLastRecord(text, 0, delimiter);
}

enum class Filler { kNo, kMarkup, kBlank, kQuoted, kDelimiters };

// Nearly every record does, so the rest is kept out of the splitting loop.
bool StartsAsData(std::string_view text, TextSpan first) {
  return first.begin < first.end && text[first.begin] >= '+' &&
         text[first.begin] <= 'Z';
}

[[gnu::noinline]] Filler FillerOf(std::string_view text,
                                  absl::Span<const TextSpan> cells) {
  if (cells.empty()) return Filler::kMarkup;
  const std::string_view first = At(text, cells[0]);
  if (cells.size() == 1 && (first.starts_with("```") || first == "\x1a"))
    return Filler::kMarkup;
  if (!std::ranges::all_of(
          cells, [&](TextSpan cell) { return Trim(At(text, cell)).empty(); }))
    return Filler::kNo;
  if (cells.size() > 1) return Filler::kDelimiters;
  if (cells[0].begin > 0 && text[cells[0].begin - 1] == '"')
    return Filler::kQuoted;
  // After the last line end there is no line.
  return cells[0].end == text.size() ? Filler::kMarkup : Filler::kBlank;
}

bool IsKept(Filler filler, KeepEmpty keep) {
  return filler == Filler::kNo ||
         (filler == Filler::kQuoted && keep >= KeepEmpty::kQuoted) ||
         (filler == Filler::kDelimiters && keep >= KeepEmpty::kDelimited) ||
         (filler == Filler::kBlank && keep == KeepEmpty::kAll);
}

}  // namespace

int64_t CountLineEnds(std::string_view text) {
  int64_t count = 0;
  char previous = 0;
  for (const char c : text) {
    count += c == '\r' || (c == '\n' && previous != '\r');
    previous = c;
  }
  return count;
}

size_t NextLine(std::string_view text, size_t from) {
  const auto end = std::find_if(text.begin() + from, text.end(), IsLineEnd);
  const size_t at = end - text.begin();
  return std::min(at + (text.substr(at).starts_with("\r\n") ? 2 : 1),
                  text.size());
}

std::string Unquote(std::string_view text, TextSpan cell) {
  const bool quoted = cell.begin > 0 && text[cell.begin - 1] == '"';
  return quoted ? absl::StrReplaceAll(At(text, cell), {{"\"\"", "\""}})
                : std::string(At(text, cell));
}

RecordKind KindOf(std::string_view text, absl::Span<const TextSpan> cells,
                  size_t columns) {
  const auto is_empty = [&](TextSpan cell) {
    return Trim(At(text, cell)).empty();
  };
  if (std::ranges::all_of(cells, is_empty))
    return cells.size() < columns ? RecordKind::kNoRow : RecordKind::kEmptyRow;
  if (cells.size() == columns) return RecordKind::kRow;
  const std::string_view start = text.substr(cells[0].begin);
  if (start.starts_with("# ") || start.starts_with("##"))
    return RecordKind::kNoRow;
  return cells.size() > columns &&
                 std::ranges::all_of(cells.subspan(columns), is_empty)
             ? RecordKind::kRow
             : RecordKind::kWrongWidth;
}

Fault WrongWidth(std::string_view text, absl::Span<const TextSpan> cells,
                 size_t columns) {
  return {
      cells[0].begin,
      absl::StrCat("expected ", columns, " cells, found ", cells.size(), ": ",
                   Quoted(At(text, {cells[0].begin, cells.back().end})))};
}

Fault LineTooLong(int64_t max_line_bytes) {
  return {
      0,
      absl::StrCat(
          "the row is longer than the limit of ", max_line_bytes,
          " bytes, which max_line_bytes raises; or a quote is never closed"),
      true};
}

std::optional<Fault> Records::Split(std::string_view text, char delimiter,
                                    int64_t max_columns, KeepEmpty keep) {
  constexpr size_t kWindow = 4096;
  const ByteSet marks = {delimiter, delimiter == kSpaces ? '\t' : delimiter,
                         '\n', '\r', '"'};
  starts_.assign(1, 0);
  line_ends_ = 0;
  uint32_t count = 0;      // The cells in use. cells_ itself only grows.
  uint32_t begin = 0;      // Where the current cell starts.
  uint32_t quote_end = 0;  // After the latest closing quote.
  TextSpan quoted = {};

  for (size_t start = 0; start <= text.size(); start += kWindow) {
    uint32_t positions[kWindow + kFindBytesSlack];
    const std::string_view window = text.substr(start, kWindow);
    size_t found = FindBytes(window, marks, start, positions);
    // The end of the text acts as a line end.
    if (window.size() < kWindow) positions[found++] = text.size();
    if (cells_.size() < count + found) cells_.resize(count + found);
    TextSpan* const cells = cells_.data();

    for (size_t i = 0; i < found; ++i) {
      const uint32_t at = positions[i];
      const char mark = at < text.size() ? text[at] : '\0';
      if (mark == delimiter && quote_end <= begin &&
          (at > begin || delimiter != kSpaces)) [[likely]] {
        cells[count++] = {begin, at};
        begin = at + 1;
        continue;
      }
      // Fast path: most quoted cells hold no special byte, so the next two
      // positions are the closing quote and the delimiter.
      if (mark == '"' && at == begin && i + 2 < found) {
        const uint32_t closing = positions[i + 1];
        if (text[closing] == '"' && closing + 1 < text.size() &&
            text[closing + 1] == delimiter) {
          cells[count++] = {at + 1, closing};
          begin = closing + 2;
          i += 2;
          continue;
        }
      }
      line_ends_ +=
          mark == '\r' || (mark == '\n' && (at == 0 || text[at - 1] != '\r'));
      if (at < quote_end) continue;
      if (mark == '"') {
        if (!OpensCell(text, at, delimiter)) continue;
        const size_t closing = ClosingQuote(text, at);
        if (closing == kNone) return Fault{at, "a quote is never closed"};
        quoted = {at + 1, static_cast<uint32_t>(closing)};
        quote_end = closing + 1;
        continue;
      }

      // An empty line, as between the halves of a CRLF.
      if (at == begin && count == starts_.back() && IsLineEnd(mark) &&
          (keep != KeepEmpty::kAll ||
           (mark == '\n' && at > 0 && text[at - 1] == '\r'))) {
        ++begin;
        continue;
      }
      // A cell with more text after its closing quote is taken literally,
      // quotes included.
      if (quote_end > begin &&
          (at == quote_end || Trim(At(text, {quote_end, at})).empty())) {
        cells[count++] = quoted;
      } else if (at > begin || delimiter != kSpaces) {
        cells[count++] = {begin, at};
      }
      begin = at + 1;
      if (mark == marks[0] || mark == marks[1]) continue;
      if (count - starts_.back() > max_columns) break;
      if (count > starts_.back() && StartsAsData(text, cells[starts_.back()]))
          [[likely]] {
        starts_.push_back(count);
        continue;
      }
      const Filler filler =
          FillerOf(text, {cells + starts_.back(), count - starts_.back()});
      if (IsKept(filler, keep)) {
        starts_.push_back(count);
        continue;
      }
      count = starts_.back();
    }
    if (count - starts_.back() > max_columns) {
      return Fault{cells[starts_.back()].begin,
                   absl::StrCat("the row has more cells than the limit of ",
                                max_columns, ", which max_columns raises"),
                   true};
    }
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<Fault>> BlockReader::Next(std::string& block) {
  // `block` is overwritten and not cleared first, because a string zeroes the
  // bytes that it grows by.
  size_t size = rest_.size();
  block.resize(std::max(block.size(), size));
  rest_.copy(block.data(), size);
  for (size_t wanted = kBlockBytes; size <= max_line_bytes_; wanted *= 2) {
    if (wanted <= size) continue;
    block.resize(std::min(wanted, max_line_bytes_ + 2));
    ABSL_ASSIGN_OR_RETURN(const int64_t got,
                          stream_->Read(&block[size], block.size() - size));
    size += got;
    const size_t whole =
        size < block.size() ? size : WholeRecordsSize(block, delimiter_);
    if (whole == 0 && size > 0) continue;
    rest_.assign(block, whole, size - whole);
    block.resize(whole);
    return std::nullopt;
  }
  block.clear();
  return LineTooLong(max_line_bytes_);
}

}  // namespace headrace::csv
