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
  const TextStream text =
      Must(OpenText(StreamOf(InputFile("t", AsBytes(utf16))), "utf-16le"));
  return text.utf8->Peek(2 * std::ssize(utf16));
}

TEST(Encoding, WhatIsNoCharacterStaysNoUtf8) {
  EXPECT_EQ(Must(ToUtf8("a\x80\x81\xe9", "windows-1252")), "a\u20ac\xff\u00e9");
  EXPECT_EQ(Must(Streamed(Bytes({u'a', 0xd83d, u'x', 0xde00, u'z'}))),
            "a\xffx\xffz");
}

TEST(Encoding, OnlyAMarkChangesAWholeFilesEncoding) {
  EXPECT_EQ(Must(DecodeText(Bytes(u"\ufeff\u00e9"))), "\u00e9");
  EXPECT_EQ(Must(DecodeText("\ufeff\u00e9")), "\u00e9");
  EXPECT_ERROR(DecodeText("a\n\xe9"), kDataLoss, "not UTF-8 on line 2");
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
