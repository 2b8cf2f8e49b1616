// Decodes the ways in which a pickle encodes text and bytes. Each function
// writes at most twice as many bytes as it is given, and returns the end of
// what it wrote, or null if the text is malformed.

#ifndef HEADRACE_DATASETS_CODECS_PICKLE_PICKLE_TEXT_H_
#define HEADRACE_DATASETS_CODECS_PICKLE_PICKLE_TEXT_H_

#include <string_view>

namespace headrace {

using PickleTextDecoder = char* (*)(std::string_view text, char* out);

// Protocol 0's STRING: Python 2's repr() of bytes.
char* DecodePickledString(std::string_view text, char* out);

// Protocol 0's UNICODE, which is Latin-1 with \u escapes, to UTF-8.
char* DecodePickledUnicode(std::string_view text, char* out);

// UTF-8 to Latin-1: how Python 3 carries bytes in protocols 0 to 2.
char* EncodeLatin1(std::string_view text, char* out);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_PICKLE_PICKLE_TEXT_H_
