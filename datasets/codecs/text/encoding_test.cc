#include "headrace/datasets/codecs/text/encoding.h"

#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

using test::Must;

std::string_view Bytes(const std::u16string& units) {
  return {reinterpret_cast<const char*>(units.data()), 2 * units.size()};
}

absl::StatusOr<std::string> Streamed(std::string_view utf16) {
  const StreamPtr stream = Must(
      Utf8Stream(StreamOf(InputFile("t", AsBytes(utf16))), Encoding::kUtf16Le));
  return stream->Peek(2 * std::ssize(utf16));
}

TEST(Encoding, EveryByteOfWindows1252IsACharacter) {
  EXPECT_EQ(
      Must(ToUtf8("a\x80\x81\x8d\x8f\x90\x9d\x9f\xe9", Encoding::kWindows1252)),
      "a\u20ac\u0081\u008d\u008f\u0090\u009d\u0178\u00e9");
}

TEST(Encoding, ALoneSurrogateIsReplaced) {
  EXPECT_EQ(Must(Streamed(Bytes({u'a', 0xd83d, u'b', 0xde00, u'c'}))),
            "a\ufffdb\ufffdc");
}

TEST(Encoding, APairMayStraddleThePiecesOfAStream) {
  for (const size_t before : {8190, 8191, 8192}) {
    EXPECT_EQ(
        Must(Streamed(Bytes(std::u16string(before, u'a') + u"\U0001f600"))),
        std::string(before, 'a') + "\U0001f600");
  }
}

TEST(Encoding, HalfAUnitIsAnError) {
  EXPECT_EQ(Streamed({"a\0b", 3}).status().message(),
            "t: cut off within a character");
}

TEST(Encoding, TellsUtf8) {
  for (const char* text : {"", "plain", "\u00e9\u20ac\ufffd\U0001f600"})
    EXPECT_TRUE(IsUtf8(text)) << text;
  for (const char* text :
       {"\xe9", "\xe9t\xe9", "\x80", "\xc0\x80", "a\xe2\x82"})
    EXPECT_FALSE(IsUtf8(text)) << Printable(text);
}

}  // namespace
}  // namespace headrace
