// Text in other encodings as UTF-8, through the C library's iconv.

#ifndef HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_
#define HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_

#include <string>
#include <string_view>

#include "headrace/datasets/storage/stream.h"

namespace headrace {

enum class Encoding { kUtf8, kUtf16Le, kUtf16Be, kUtf32Le, kWindows1252 };

// What is no character, such as a lone surrogate, becomes U+FFFD. The five
// bytes that Windows-1252 leaves out keep their numbers, as in a browser. Fails
// only if the system's iconv lacks the encoding.
absl::StatusOr<std::string> ToUtf8(std::string_view text, Encoding from);

// The same for a stream, which must not end within a character's unit.
absl::StatusOr<StreamPtr> Utf8Stream(StreamPtr source, Encoding from);

bool IsUtf8(std::string_view text);

// For the start of a table: from a byte-order mark, from the zero bytes of
// UTF-16, or else Windows-1252 if `head` is not UTF-8.
Encoding DetectEncoding(std::string_view head);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_
