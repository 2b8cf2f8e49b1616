#include "headrace/datasets/codecs/csv/table_file.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/reading.h"
#include "headrace/datasets/codecs/csv/records.h"
#include "headrace/datasets/codecs/sniff.h"
#include "headrace/kernels/simd/target.h"

namespace headrace::csv {
namespace {

constexpr int64_t kFirstHeadBytes = 32 << 10;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The first name of each is the one that is shown.
constexpr std::pair<std::string_view, Encoding> kEncodings[] = {
    {"utf-8", Encoding::kUtf8},
    {"utf-8-sig", Encoding::kUtf8},
    {"utf-16le", Encoding::kUtf16Le},
    {"utf-16be", Encoding::kUtf16Be},
    {"windows-1252", Encoding::kWindows1252},
    {"cp1252", Encoding::kWindows1252},
    {"latin-1", Encoding::kWindows1252},
    {"iso-8859-1", Encoding::kWindows1252}};

absl::StatusOr<Encoding> ChooseEncoding(const std::optional<std::string>& given,
                                        std::string_view head) {
  const Encoding detected = DetectEncoding(head);
  if (!given) return detected;
  const auto letters = [](std::string_view name) {
    return absl::StrReplaceAll(absl::AsciiStrToLower(name),
                               {{"-", ""}, {"_", ""}});
  };
  if (letters(*given) == "utf16")
    return detected == Encoding::kUtf16Be ? detected : Encoding::kUtf16Le;
  for (const auto& [name, encoding] : kEncodings) {
    if (letters(name) == letters(*given)) return encoding;
  }
  return InvalidArgument(
      "encoding: ", Quoted(*given),
      " is not one of utf-8, utf-16le, utf-16be, windows-1252");
}

// A stray zero byte in some cell does not make it so.
bool LooksBinary(std::string_view head) {
  head = head.substr(0, kSniffBytes);
  return head.find('\0') < head.find_first_of("\r\n") ||
         std::ranges::count(head, '\0') > 8;
}

}  // namespace

absl::StatusOr<TableFile> TableFile::Open(
    StoredFile file, const CsvFormat& format,
    absl::Span<const std::string> wanted_names) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_RETURN_IF_ERROR(CheckParams(format));
  TableFile table(std::move(file), format);
  ABSL_ASSIGN_OR_RETURN(const StreamPtr stream, table.file_.Stream());
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, stream->Peek(kFirstHeadBytes));
  if (const Content content = Sniff(bytes).content;
      content != Content::kText && content != Content::kBinary) {
    return WrongContent(table.name(), "a table", bytes);
  }
  if (bytes.starts_with(std::string_view("\xff\xfe\0\0", 4)))
    return DataLoss(table.name(), ": it is in UTF-32; save it as UTF-8");
  ABSL_ASSIGN_OR_RETURN(table.encoding_,
                        ChooseEncoding(format.encoding, bytes));

  ABSL_ASSIGN_OR_RETURN(const std::string head, table.ReadHead());
  absl::StatusOr<Layout> layout = DetectLayout(head, format, wanted_names);
  if (!layout.ok()) return WithContext(layout.status(), table.name());
  table.layout_ = *std::move(layout);
  for (std::string& name : table.layout_.names) {
    if (name.size() > kMaxTextBytes) {
      return DataLoss(table.name(), ": line ", table.layout_.header_line,
                      ": the name ", Quoted(name),
                      " is longer than the limit of ", kMaxTextBytes, " bytes");
    }
    absl::StatusOr<std::string> utf8 = table.CellToUtf8(std::move(name));
    if (!utf8.ok()) return WithContext(utf8.status(), table.name());
    name = *std::move(utf8);
  }
  if (!table.layout_.point_is_sure && table.layout_.delimiter != ',')
    ABSL_RETURN_IF_ERROR(table.SeekPoint());
  return table;
}

absl::StatusOr<StreamPtr> TableFile::StreamFrom(size_t offset) const {
  ABSL_ASSIGN_OR_RETURN(StreamPtr stream, file_.Stream());
  if (encoding_ == Encoding::kUtf16Le || encoding_ == Encoding::kUtf16Be) {
    ABSL_ASSIGN_OR_RETURN(stream, Utf8Stream(std::move(stream), encoding_));
  }
  std::string skipped(offset, '\0');
  ABSL_RETURN_IF_ERROR(stream->Read(skipped.data(), offset).status());
  return stream;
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
    if (LooksBinary(head)) return WrongContent(name(), "a table", head);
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

// A file that began as ASCII may turn out to be Windows-1252 much later.
absl::StatusOr<std::string> TableFile::CellToUtf8(std::string text) const {
  if (encoding_ != Encoding::kWindows1252 && IsUtf8(text)) return text;
  return ToUtf8(text, Encoding::kWindows1252);
}

std::vector<std::pair<std::string, std::string>> TableFile::Details() const {
  return {
      {"encoding", std::string(std::ranges::find(kEncodings, encoding_,
                                                 [](const auto& entry) {
                                                   return entry.second;
                                                 })
                                   ->first)},
      {"delimiter", layout_.delimiter == '\t' || layout_.delimiter == kSpaces
                        ? DelimiterName(layout_.delimiter)
                        : std::string(1, layout_.delimiter)},
      {"decimal", std::string(1, layout_.point)},
      {"header", layout_.header_line > 0
                     ? absl::StrCat("line ", layout_.header_line)
                     : "none"},
      {"first row", absl::StrCat("line ", layout_.data_line)}};
}

absl::Status TableFile::ReadText(
    absl::FunctionRef<absl::Status(int64_t, const std::vector<std::string>&)>
        sink) const {
  ABSL_ASSIGN_OR_RETURN(StreamPtr stream, StreamFrom(0));
  ABSL_ASSIGN_OR_RETURN(const std::string start,
                        stream->Peek(kByteOrderMark.size()));
  if (start == kByteOrderMark) {
    ABSL_ASSIGN_OR_RETURN(stream, StreamFrom(start.size()));
  }
  BlockReader reader(std::move(stream), layout_.delimiter,
                     format_.max_line_bytes);
  std::string block;
  Records records;
  int64_t line = 1;
  do {
    ABSL_ASSIGN_OR_RETURN(std::optional<Fault> fault, reader.Next(block));
    if (!fault)
      fault = records.Split(block, layout_.delimiter, format_.max_columns);
    size_t counted = 0;
    const auto advance = [&](size_t offset) {
      line += CountLineEnds(
          std::string_view(block).substr(counted, offset - counted));
      counted = offset;
      return line;
    };
    if (fault)
      return DataLoss(name(), ": line ", advance(fault->offset), ": ",
                      fault->message);
    for (size_t i = 0; i < records.size(); ++i) {
      std::vector<std::string> cells;
      for (const TextSpan cell : records[i]) {
        ABSL_ASSIGN_OR_RETURN(cells.emplace_back(),
                              CellToUtf8(Unquote(block, cell)));
      }
      ABSL_RETURN_IF_ERROR(sink(advance(records[i][0].begin), cells));
    }
    advance(block.size());
  } while (!block.empty());
  return absl::OkStatus();
}

}  // namespace headrace::csv
