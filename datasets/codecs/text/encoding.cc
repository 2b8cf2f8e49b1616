#include "headrace/datasets/codecs/text/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/core/fork.h"

namespace headrace {
namespace {

using std::string_view_literals::operator""sv;

constexpr std::string_view kUtf8 = "utf-8";

// UTF-32's mark comes first, since it starts with UTF-16's.
constexpr std::pair<std::string_view, std::string_view> kByteOrderMarks[] = {
    {"\xff\xfe\0\0"sv, "utf-32le"},
    {"\0\0\xfe\xff"sv, "utf-32be"},
    {"\xff\xfe", "utf-16le"},
    {"\xfe\xff", "utf-16be"},
    {"\xef\xbb\xbf", kUtf8}};

std::string WithoutDashes(std::string_view name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name),
                             {{"-", ""}, {"_", ""}});
}

class Converter {
 public:
  static absl::StatusOr<Converter> Open(std::string_view name) {
    // Python spells some of iconv's names otherwise: latin-1 and utf_16_le.
    for (const std::string& spelling :
         {absl::StrReplaceAll(name, {{"_", "-"}}), std::string(name),
          WithoutDashes(name)}) {
      // To iconv, a name without letters or digits means the locale's encoding.
      if (name.empty() || !absl::ascii_isalnum(name[0])) break;
      Converter converter(spelling);
      if (converter.handle_ == nullptr) continue;
      std::string_view zeros = "\0\0\0\0"sv;
      const size_t characters = Converter(spelling).Convert(zeros).size();
      converter.unit_bytes_ = characters == 1 ? 4 : characters == 2 ? 2 : 1;
      return converter;
    }
    return InvalidArgument("encoding: this system's iconv does not know ",
                           Quoted(name),
                           "; `iconv -l` lists its names, and "
                           "glibc's gconv modules add more");
  }

  // Leaves in `bytes` only the start of a character whose end is missing.
  std::string Convert(std::string_view& bytes) {
    std::string utf8;
    char* in = const_cast<char*>(bytes.data());
    size_t left = bytes.size();
    for (int error = 0; left > 0 && error != EINVAL;) {
      error = Append(&in, &left, utf8);
      if (error != EILSEQ) continue;
      const size_t skipped = std::min(unit_bytes_, left);
      utf8 += '\xff';
      in += skipped;
      left -= skipped;
    }
    bytes = {in, left};
    return utf8;
  }

  // Some encodings hold a letter back until they see whether an accent follows.
  std::string Finish() {
    std::string utf8;
    Append(nullptr, nullptr, utf8);
    return utf8;
  }

 private:
  struct Closer {
    void operator()(iconv_t handle) const {
      const internal::ForkDelay delay;
      iconv_close(handle);
    }
  };

  explicit Converter(const std::string& name) {
    const internal::ForkDelay delay;  // glibc takes a lock of its own here.
    const iconv_t handle = iconv_open("UTF-8", name.c_str());
    if (handle != reinterpret_cast<iconv_t>(-1)) handle_.reset(handle);
  }

  // Returns iconv's errno, or 0.
  int Append(char** in, size_t* left, std::string& utf8) {
    char piece[16 << 10];
    char* out = piece;
    size_t room = sizeof piece;
    const int error =
        iconv(handle_.get(), in, left, &out, &room) == size_t(-1) ? errno : 0;
    utf8.append(piece, out);
    return error;
  }

  std::unique_ptr<void, Closer> handle_;
  size_t unit_bytes_ = 1;  // What is skipped after bytes that are no character.
};

class ConvertedStream final : public ByteStream {
 public:
  ConvertedStream(StreamPtr source, Converter converter)
      : ByteStream(source->name()),
        source_(std::move(source)),
        converter_(std::move(converter)) {}

 private:
  absl::StatusOr<int64_t> Produce(char* out, int64_t count) override {
    while (given_ == converted_.size() && !ended_)
      ABSL_RETURN_IF_ERROR(Refill());
    const size_t copied = converted_.copy(out, count, given_);
    given_ += copied;
    return copied;
  }

  absl::Status Refill() {
    char piece[16 << 10];
    ABSL_ASSIGN_OR_RETURN(const int64_t got,
                          source_->Read(piece, sizeof piece));
    if (got == 0 && !unfinished_.empty())
      return DataLoss(name(), ": cut off within a character");
    ended_ = got == 0;
    std::string_view bytes = unfinished_.append(piece, got);
    converted_ = ended_ ? converter_.Finish() : converter_.Convert(bytes);
    unfinished_.erase(0, unfinished_.size() - bytes.size());
    given_ = 0;
    return absl::OkStatus();
  }

  const StreamPtr source_;
  Converter converter_;
  std::string unfinished_;  // A character that two pieces share.
  std::string converted_;
  size_t given_ = 0;
  bool ended_ = false;
};

// Removes the byte-order mark from `bytes`, and gives its encoding.
std::optional<std::string_view> TakeMark(std::string_view& bytes) {
  for (const auto& [mark, encoding] : kByteOrderMarks) {
    if (absl::ConsumePrefix(&bytes, mark)) return encoding;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> ToUtf8(std::string_view bytes,
                                   std::string_view encoding) {
  ABSL_ASSIGN_OR_RETURN(Converter converter, Converter::Open(encoding));
  std::string utf8 = converter.Convert(bytes);
  return utf8.append(bytes.empty() ? converter.Finish() : "\xff");
}

absl::StatusOr<std::string> DecodeText(std::string_view file) {
  const std::string_view encoding = TakeMark(file).value_or(kUtf8);
  absl::StatusOr<std::string> text =
      encoding == kUtf8 ? std::string(file) : ToUtf8(file, encoding);
  if (!text.ok() || IsUtf8(*text)) return text;
  int64_t number = 1;
  for (const std::string_view line : absl::StrSplit(*text, '\n')) {
    if (!IsUtf8(line)) break;
    ++number;
  }
  return DataLoss("the text is not ", absl::AsciiStrToUpper(encoding),
                  " on line ", number, "; save it as UTF-8");
}

absl::StatusOr<TextStream> OpenText(
    StreamPtr bytes, const std::optional<std::string>& encoding) {
  ABSL_ASSIGN_OR_RETURN(const std::string head, bytes->Peek(4));
  std::string_view rest = head;
  const std::string name(TakeMark(rest).value_or(encoding ? *encoding : kUtf8));
  ABSL_RETURN_IF_ERROR(bytes->Skip(head.size() - rest.size()).status());
  if (WithoutDashes(name) == "utf8" || WithoutDashes(name) == "utf8sig")
    return TextStream{std::move(bytes), std::string(kUtf8)};
  absl::StatusOr<Converter> converter = Converter::Open(name);
  if (!converter.ok()) return WithContext(converter.status(), bytes->name());
  return TextStream{std::make_unique<ConvertedStream>(std::move(bytes),
                                                      *std::move(converter)),
                    name};
}

}  // namespace headrace
