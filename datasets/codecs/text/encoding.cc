#include "headrace/datasets/codecs/text/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "headrace/core/fork.h"
#include "headrace/datasets/codecs/sniff.h"

namespace headrace {
namespace {

struct Charset {
  const char* name;
  size_t unit_bytes;
};

// In the order of Encoding.
constexpr Charset kCharsets[] = {{"UTF-8", 1},
                                 {"UTF-16LE", 2},
                                 {"UTF-16BE", 2},
                                 {"UCS-4LE", 4},
                                 {"CP1252", 1}};

class Converter {
 public:
  static absl::StatusOr<Converter> Open(Encoding from) {
    const char* name = kCharsets[static_cast<int>(from)].name;
    const internal::ForkDelay delay;  // glibc takes a lock of its own here.
    const iconv_t handle = iconv_open("UTF-8", name);
    if (handle == reinterpret_cast<iconv_t>(-1))
      return absl::UnavailableError(
          absl::StrCat("this system's iconv cannot read ", name,
                       "; install glibc's gconv modules, or save it as UTF-8"));
    return Converter(handle, from);
  }

  size_t unit_bytes() const {
    return kCharsets[static_cast<int>(from_)].unit_bytes;
  }

  // Leaves in `text` only the start of a character whose end is missing.
  std::string Convert(std::string_view& text) {
    std::string utf8(3 * text.size(), '\0');
    char* in = const_cast<char*>(text.data());
    char* out = utf8.data();
    size_t left = text.size(), room = utf8.size();
    while (iconv(handle_.get(), &in, &left, &out, &room) == size_t(-1) &&
           errno == EILSEQ) {
      const std::string substitute = from_ == Encoding::kWindows1252
                                         ? std::string{'\xc2', *in}
                                         : "\xef\xbf\xbd";
      out += substitute.copy(out, room);
      room -= substitute.size();
      in += unit_bytes();
      left -= unit_bytes();
    }
    text = {in, left};
    utf8.resize(utf8.size() - room);
    return utf8;
  }

 private:
  struct Closer {
    void operator()(iconv_t handle) const {
      const internal::ForkDelay delay;
      iconv_close(handle);
    }
  };

  Converter(iconv_t handle, Encoding from) : handle_(handle), from_(from) {}

  std::unique_ptr<void, Closer> handle_;
  Encoding from_;
};

class ConvertedStream final : public ByteStream {
 public:
  ConvertedStream(StreamPtr source, Converter converter)
      : ByteStream(source->name()),
        source_(std::move(source)),
        converter_(std::move(converter)) {}

 private:
  absl::StatusOr<int64_t> Produce(char* out, int64_t count) override {
    if (given_ == converted_.size()) ABSL_RETURN_IF_ERROR(Refill());
    const size_t copied = converted_.copy(out, count, given_);
    given_ += copied;
    return copied;
  }

  absl::Status Refill() {
    char piece[16 << 10];
    ABSL_ASSIGN_OR_RETURN(const int64_t got,
                          source_->Read(piece, sizeof piece));
    if (got % converter_.unit_bytes() != 0)
      return DataLoss(name(), ": cut off within a character");
    std::string_view text = unfinished_.append(piece, got);
    converted_ = converter_.Convert(text);
    unfinished_.erase(0, unfinished_.size() - text.size());
    given_ = 0;
    return absl::OkStatus();
  }

  const StreamPtr source_;
  Converter converter_;
  std::string unfinished_;  // A character that two pieces share.
  std::string converted_;
  size_t given_ = 0;
};

}  // namespace

absl::StatusOr<std::string> ToUtf8(std::string_view text, Encoding from) {
  ABSL_ASSIGN_OR_RETURN(Converter converter, Converter::Open(from));
  return converter.Convert(text);
}

absl::StatusOr<StreamPtr> Utf8Stream(StreamPtr source, Encoding from) {
  absl::StatusOr<Converter> converter = Converter::Open(from);
  if (!converter.ok()) return WithContext(converter.status(), source->name());
  return std::make_unique<ConvertedStream>(std::move(source),
                                           *std::move(converter));
}

bool IsUtf8(std::string_view text) {
  return std::ranges::all_of(text, absl::ascii_isascii) ||
         ToUtf8(text, Encoding::kUtf8).value_or("") == text;
}

Encoding DetectEncoding(std::string_view head) {
  if (head.starts_with("\xef\xbb\xbf")) return Encoding::kUtf8;
  if (head.starts_with("\xff\xfe")) return Encoding::kUtf16Le;
  if (head.starts_with("\xfe\xff")) return Encoding::kUtf16Be;

  // In a table most characters are ASCII, so in UTF-16 every other byte is
  // zero.
  const size_t units = std::min<size_t>(head.size(), kSniffBytes) / 2;
  size_t zeros[2] = {};
  for (size_t at = 0; at < 2 * units; ++at) zeros[at % 2] += head[at] == '\0';
  if (zeros[1] > units / 2 && zeros[0] <= units / 16) return Encoding::kUtf16Le;
  if (zeros[0] > units / 2 && zeros[1] <= units / 16) return Encoding::kUtf16Be;

  // `head` may end within a character.
  const size_t last_line = head.find_last_of("\r\n");
  return IsUtf8(head.substr(0, last_line)) ? Encoding::kUtf8
                                           : Encoding::kWindows1252;
}

}  // namespace headrace
