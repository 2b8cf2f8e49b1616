#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/datasets/codecs/archive/gzip.h"
#include "headrace/datasets/codecs/archive/tar.h"
#include "headrace/datasets/codecs/archive/zip.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

using test::Gzip;
using test::Members;
using test::Must;
using test::TarEntry;

InputFile Named(std::string_view bytes) { return {"f", AsBytes(bytes)}; }

std::string Counting(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) absl::StrAppend(&text, i, " ");
  return text;
}

TEST(Gunzip, ReadsEveryArrangement) {
  const std::string text = Counting(60000), zeros(1 << 20, '\0');
  for (const auto& [packed, plain] :
       Members{{Gzip(text), text},
               {Gzip(""), ""},
               {Gzip(zeros), zeros},
               {Gzip(text) + Gzip("") + Gzip("end"), text + "end"},
               {Gzip(text) + std::string(70000, '\0'), text}}) {
    EXPECT_TRUE(AsText(Must(Gunzip(Named(packed)))) == plain);
    std::string streamed(plain.size() + 1, '\0');
    streamed.resize(
        Must(InflateStream(StreamOf(Named(packed)), Framing::kGzip, 1 << 20)
                 ->Read(streamed.data(), std::ssize(streamed))));
    EXPECT_TRUE(streamed == plain);
  }
}

TEST(Gunzip, NamesTheFault) {
  std::string packed = Gzip(Counting(100));
  for (size_t size = 2; size < packed.size(); ++size) {
    EXPECT_ERROR(Gunzip(Named(packed.substr(0, size))), kDataLoss,
                 "f: cut off");
  }
  EXPECT_ERROR(Gunzip(Named(packed), 10), kDataLoss, "limit of 10 bytes");
  EXPECT_ERROR(Gunzip(Named(packed + "<p>")), kDataLoss, "other bytes follow");
  EXPECT_ERROR(Gunzip(Named("<html>Gone</html>")), kDataLoss, "a web page");
  packed[packed.size() - 6] ^= 1;
  EXPECT_ERROR(Gunzip(Named(packed)), kDataLoss, "f: corrupt");
}

absl::StatusOr<Members> Untar(const std::string& archive) {
  ABSL_ASSIGN_OR_RETURN(const auto index, IndexTar(Named(archive)));
  Members members;
  for (const TarMember& member : index)
    members.emplace_back(member.name,
                         archive.substr(member.offset, member.size));
  return members;
}

TEST(IndexTar, ReadsLongNamesLinksAndJoinedArchives) {
  const std::string long_name(300, 'n');
  const std::string archive =
      TarEntry("d/", "", '5') + TarEntry("pax", "16 path=d/wide\n\n", 'x') +
      TarEntry("short", "1") + TarEntry("soft", "", '2', "short") +
      test::Tar({{"./a", "22"}, {long_name, ""}}) +
      TarEntry("hard", "", '1', "./a") + test::Tar({});
  EXPECT_EQ(
      Must(Untar(archive)),
      (Members{
          {"d/wide\n", "1"}, {"a", "22"}, {long_name, ""}, {"hard", "22"}}));
}

TEST(IndexTar, NamesTheFault) {
  std::string archive = test::Tar({{"a", Counting(300)}, {"b", "b"}});
  EXPECT_ERROR(Untar(archive.substr(0, 600)), kDataLoss, "cut off", "'a'");
  EXPECT_ERROR(Untar(archive.substr(0, 2048)), kDataLoss, "cut off",
               "end mark");
  EXPECT_ERROR(Untar("<html>"), kDataLoss, "a web page");
  EXPECT_ERROR(Untar(TarEntry("x", "99 path=a\n", 'x')), kDataLoss, "pax");
  EXPECT_ERROR(
      Untar(TarEntry("x", std::string(kMaxTarHeaderBytes + 1, 'a'), 'L')),
      kDataLoss, "limit");
  archive[2048] ^= 1;
  EXPECT_ERROR(Untar(archive), kDataLoss, "corrupt", "2048");
}

TEST(ExtractTar, KeepsOnlyWhatIsWanted) {
  const auto extract = [](const std::string& archive) {
    return ExtractTar(
        *StreamOf(Named(archive)),
        [](std::string_view name) { return name.starts_with('a'); }, 1 << 20);
  };
  const std::string start = TarEntry("b", Counting(999)) + TarEntry("a", "22");
  const std::vector<InputFile> files =
      Must(extract(start + TarEntry("again", "", '1', "a") + test::Tar({})));
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files[1].name(), "f/again");
  for (const InputFile& file : files) EXPECT_EQ(Must(file.Head(9)), "22");
  EXPECT_ERROR(extract(start + TarEntry("alias", "", '1', "b") + test::Tar({})),
               kDataLoss, "'alias'", "unpack");
  EXPECT_ERROR(extract(start.substr(0, start.size() - 511)), kDataLoss,
               "'a' has 1 of its 2 bytes");
  EXPECT_ERROR(extract(TarEntry("b", std::string(1 << 20, 'b')).substr(0, 512)),
               kDataLoss, "limit of 1048576");
}

absl::StatusOr<Members> Unzip(const std::string& archive) {
  ABSL_ASSIGN_OR_RETURN(const auto index, IndexZip(Named(archive)));
  Members members;
  for (const ZipMember& member : index) {
    ABSL_ASSIGN_OR_RETURN(const StreamPtr stream,
                          OpenZipMember(Named(archive), member));
    ABSL_ASSIGN_OR_RETURN(const std::string body,
                          stream->Peek(member.size + 1));
    members.emplace_back(member.name, body);
  }
  return members;
}

TEST(Zip, ReadsEachStyle) {
  const Members members = {{"d/a", Counting(1000)}, {"empty", ""}};
  using enum test::ZipStyle;
  for (const auto style : {kStored, kDeflated, kZip64})
    EXPECT_EQ(Must(Unzip(test::Zip(members, style))), members);
}

TEST(Zip, NamesTheFault) {
  const std::string sound = test::Zip({{"a", "body"}}, test::ZipStyle::kStored);
  const auto with = [&](size_t at, char byte) {
    return std::string(sound).replace(at, 1, 1, byte);
  };
  const size_t entry = sound.find("PK\1\2");
  EXPECT_ERROR(Unzip(sound.substr(0, 50)), kDataLoss, "cut off");
  EXPECT_ERROR(Unzip(with(sound.find("body"), 'B')), kDataLoss, "f/a: corrupt");
  EXPECT_ERROR(Unzip(with(entry + 8, 1)), kDataLoss, "encrypted");
  EXPECT_ERROR(Unzip(with(entry + 10, 12)), kDataLoss, "bzip2");
  EXPECT_ERROR(Unzip(with(entry + 27, 0x7f)), kDataLoss, "limit");
}

}  // namespace
}  // namespace headrace
