#include "headrace/datasets/codecs/csv/table_file.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/reading.h"
#include "headrace/datasets/codecs/csv/records.h"
#include "headrace/datasets/codecs/text/encoding.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/kernels/simd/target.h"

namespace headrace::csv {
namespace {

constexpr int64_t kFirstHeadBytes = 32 << 10;

// A stray zero byte in some cell does not make it so.
bool LooksBinary(std::string_view head) {
  head = head.substr(0, kSniffBytes);
  return head.find('\0') < head.find_first_of("\r\n") ||
         std::ranges::count(head, '\0') > 8;
}

std::vector<std::string> TextsOf(std::string_view text,
                                 absl::Span<const TextSpan> cells) {
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (const TextSpan cell : cells) texts.push_back(Unquote(text, cell));
  return texts;
}

}  // namespace

absl::StatusOr<TableFile> TableFile::Open(
    StoredFile file, const CsvFormat& format,
    absl::Span<const std::string> wanted_names) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_RETURN_IF_ERROR(CheckParams(format));
  TableFile table(std::move(file), format);
  ABSL_ASSIGN_OR_RETURN(StreamPtr stream, table.file_.Stream());
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, stream->Peek(kFirstHeadBytes));
  if (const Content content = Sniff(bytes).content;
      content != Content::kText && content != Content::kBinary) {
    return WrongContent(table.name(), "a table", bytes);
  }
  ABSL_ASSIGN_OR_RETURN(const TextStream text,
                        OpenText(std::move(stream), format.encoding));
  table.encoding_ = text.encoding;

  ABSL_ASSIGN_OR_RETURN(const std::string head, table.ReadHead());
  absl::StatusOr<Layout> layout = DetectLayout(head, format, wanted_names);
  if (!layout.ok()) return WithContext(layout.status(), table.name());
  table.layout_ = *std::move(layout);
  for (const std::string& name : table.layout_.names) {
    if (name.size() > kMaxTextBytes) {
      return DataLoss(table.name(), ": line ", table.layout_.header_line,
                      ": the name ", Quoted(name),
                      " is longer than the limit of ", kMaxTextBytes, " bytes");
    }
  }
  if (!table.layout_.point_is_sure && table.layout_.delimiter != ',')
    ABSL_RETURN_IF_ERROR(table.SeekPoint());
  return table;
}

absl::StatusOr<StreamPtr> TableFile::StreamFrom(size_t offset) const {
  ABSL_ASSIGN_OR_RETURN(StreamPtr stream, file_.Stream());
  ABSL_ASSIGN_OR_RETURN(TextStream text,
                        OpenText(std::move(stream), format_.encoding));
  ABSL_RETURN_IF_ERROR(text.utf8->Skip(offset).status());
  return std::move(text.utf8);
}

// Enough lines for the guesses, but fewer of them if they are long.
absl::StatusOr<std::string> TableFile::ReadHead() const {
  constexpr int64_t kFewLines = 4, kPlentyOfBytes = 1 << 20;
  ABSL_ASSIGN_OR_RETURN(const StreamPtr stream, StreamFrom(0));
  const int64_t skipped =
      format_.skip_lines.value_or(0) + format_.skip_after_header;
  const int64_t most = 2 * format_.max_line_bytes;
  for (int64_t size = kFirstHeadBytes;; size = std::min(4 * size, most)) {
    ABSL_ASSIGN_OR_RETURN(std::string head, stream->Peek(size));
    if (LooksBinary(head)) {
      return DataLoss(WrongContent(name(), "a table", head).message(),
                      "; if it is UTF-16 without a byte-order mark, set "
                      "encoding='utf-16",
                      head[0] == '\0' ? "be'" : "le'");
    }
    if (std::ssize(head) < size) return head;
    const int64_t lines = CountLineEnds(head) - skipped;
    if (size < most &&
        lines < (size < kPlentyOfBytes ? int64_t{kSampledRecords} : kFewLines))
      continue;
    if (lines < 2)
      return DataLoss(name(), ": line ", lines + skipped + 1, ": ",
                      LineTooLong(format_.max_line_bytes).message);
    head.resize(head.find_last_of("\r\n") + 1);
    return head;
  }
}

// A table of whole numbers may show its decimal mark only far down. Without a
// comma there is nothing to decide.
absl::Status TableFile::SeekPoint() {
  ABSL_ASSIGN_OR_RETURN(StreamPtr stream, StreamFrom(layout_.data_offset));
  BlockReader reader(std::move(stream), layout_.delimiter,
                     format_.max_line_bytes);
  std::string block;
  Records records;
  bool has_comma = false;
  do {
    // A fault is reported when the rows are read.
    ABSL_RETURN_IF_ERROR(reader.Next(block).status());
    if (!(has_comma |= absl::StrContains(block, ','))) continue;
    records.Split(block, layout_.delimiter, format_.max_columns);
    for (size_t i = 0; i < records.size(); ++i) {
      for (const TextSpan span : records[i]) {
        if (!HasMark(At(block, span))) continue;
        const std::string_view cell = Trim(At(block, span));
        const bool with_point = ParseNumber(cell, '.').has_value();
        if (with_point == ParseNumber(cell, ',').has_value()) continue;
        layout_.point = with_point ? '.' : ',';
        layout_.point_is_sure = true;
        return absl::OkStatus();
      }
    }
  } while (!block.empty());
  return absl::OkStatus();
}

std::string TableFile::WrongEncoding(std::string_view text) const {
  return absl::StrCat(
      Quoted(text), " is not ", Printable(absl::AsciiStrToUpper(encoding_)),
      "; name the file's encoding",
      encoding_ != "utf-8" ? " in encoding"
                           : ", such as encoding='windows-1252' for Excel in "
                             "Western languages, or "
                             "windows-1251 for Cyrillic");
}

KeepEmpty TableFile::EmptyRowsToKeep() const {
  if (layout_.names.size() == 1)
    return format_.keep_empty_rows == true ? KeepEmpty::kAll
                                           : KeepEmpty::kQuoted;
  return format_.keep_empty_rows == false ? KeepEmpty::kNone
                                          : KeepEmpty::kDelimited;
}

std::vector<std::pair<std::string, std::string>> TableFile::Details() const {
  return {
      {"encoding", encoding_},
      {"delimiter", layout_.delimiter == '\t' || layout_.delimiter == kSpaces
                        ? DelimiterName(layout_.delimiter)
                        : std::string(1, layout_.delimiter)},
      {"decimal", std::string(1, layout_.point)},
      {"header", layout_.header_line > 0
                     ? absl::StrCat("line ", layout_.header_line)
                     : "none"},
      {"first row", absl::StrCat("line ", layout_.data_line)}};
}

absl::Status TableFile::ReadText(TextSink sink) const {
  const size_t columns = layout_.names.size();
  std::vector<int64_t> empty_lines;  // Of the rows since the last with data.
  return ForEachRecord(
      layout_.data_offset, layout_.data_line, EmptyRowsToKeep(),
      [&](int64_t line, std::string_view text,
          absl::Span<const TextSpan> cells) -> absl::Status {
        const RecordKind kind = KindOf(text, cells, columns);
        if (kind == RecordKind::kNoRow) return absl::OkStatus();
        if (kind == RecordKind::kWrongWidth)
          return DataLoss(name(), ": line ", line, ": ",
                          WrongWidth(text, cells, columns).message);
        if (kind == RecordKind::kEmptyRow && DropsLastEmptyRows()) {
          empty_lines.push_back(line);
          return absl::OkStatus();
        }
        for (const int64_t empty : std::exchange(empty_lines, {}))
          ABSL_RETURN_IF_ERROR(sink(empty, std::vector<std::string>(columns)));
        return sink(line, TextsOf(text, cells.first(columns)));
      });
}

absl::Status TableFile::ReadRecords(TextSink sink) const {
  return ForEachRecord(0, 1, KeepEmpty::kNone,
                       [&](int64_t line, std::string_view text,
                           absl::Span<const TextSpan> cells) {
                         return sink(line, TextsOf(text, cells));
                       });
}

absl::Status TableFile::ForEachRecord(
    size_t offset, int64_t line, KeepEmpty keep,
    absl::FunctionRef<absl::Status(int64_t, std::string_view,
                                   absl::Span<const TextSpan>)>
        visit) const {
  ABSL_ASSIGN_OR_RETURN(StreamPtr stream, StreamFrom(offset));
  BlockReader reader(std::move(stream), layout_.delimiter,
                     format_.max_line_bytes);
  std::string block;
  Records records;
  do {
    ABSL_ASSIGN_OR_RETURN(std::optional<Fault> fault, reader.Next(block));
    if (!fault)
      fault =
          records.Split(block, layout_.delimiter, format_.max_columns, keep);
    size_t counted = 0;
    const auto advance = [&](size_t to) {
      line +=
          CountLineEnds(std::string_view(block).substr(counted, to - counted));
      counted = to;
      return line;
    };
    if (fault)
      return DataLoss(name(), ": line ", advance(fault->offset), ": ",
                      fault->message);
    for (size_t i = 0; i < records.size(); ++i)
      ABSL_RETURN_IF_ERROR(
          visit(advance(records[i][0].begin), block, records[i]));
    advance(block.size());
  } while (!block.empty());
  return absl::OkStatus();
}

}  // namespace headrace::csv
