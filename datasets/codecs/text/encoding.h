// The text encodings that tables are saved in. They are converted here because
// iconv loads modules that a slim container or a wheel may lack.

#ifndef HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_
#define HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_

#include <string>
#include <string_view>

#include "headrace/datasets/storage/stream.h"

namespace headrace {

enum class Encoding { kUtf8, kUtf16Le, kUtf16Be, kWindows1252 };

// Writes up to four bytes, and returns their end.
char* WriteUtf8(char32_t code, char* out);

bool IsUtf8(std::string_view text);

std::string Windows1252ToUtf8(std::string_view text);

// From a byte-order mark, from the zero bytes of UTF-16, or else Windows-1252
// if `head` is not UTF-8.
Encoding DetectEncoding(std::string_view head);

// UTF-16 as UTF-8. A lone surrogate becomes U+FFFD.
StreamPtr Utf16Stream(StreamPtr source, Encoding encoding);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_TEXT_ENCODING_H_
