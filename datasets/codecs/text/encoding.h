// Turns bytes into UTF-8, through the C library's iconv. No encoding is ever
// guessed: text is UTF-8 unless a byte-order mark or the caller says otherwise.

#ifndef HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_
#define HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_

#include <optional>
#include <string>
#include <string_view>

#include "headrace/datasets/storage/stream.h"

namespace headrace {

// A whole file's text, without its byte-order mark. Fails, with the line, on
// bytes that are no text. The caller adds the file's name to an error.
absl::StatusOr<std::string> DecodeText(std::string_view file);

// `encoding` is a name that iconv knows. Bytes that are no character in it
// become the byte 0xff, which IsUtf8() refuses, so that a reader can check just
// the text that it uses.
absl::StatusOr<std::string> ToUtf8(std::string_view bytes,
                                   std::string_view encoding);

struct TextStream {
  StreamPtr utf8;  // Without a byte-order mark, and unchecked as ToUtf8()'s is.
  std::string encoding;
};

// A byte-order mark overrides `encoding`.
absl::StatusOr<TextStream> OpenText(
    StreamPtr bytes, const std::optional<std::string>& encoding = std::nullopt);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_
