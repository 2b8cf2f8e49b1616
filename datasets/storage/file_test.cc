#include "headrace/datasets/storage/file.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>

#include "gtest/gtest.h"
#include "headrace/datasets/storage/cache_folder.h"
#include "headrace/datasets/storage/checksum.h"
#include "headrace/datasets/storage/file_lock.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

namespace fs = std::filesystem;
using test::Must;

int CountFiles(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

TEST(InputFile, ReadsRangesAndParts) {
  const std::string path = test::ScratchFolder() / "a";
  test::WriteBytes(path, "0123456789");
  for (const InputFile& file :
       {Must(InputFile::Open(path)), InputFile(path, AsBytes("0123456789"))}) {
    EXPECT_EQ(AsText(Must(file.Read(2, 3))), "234");
    EXPECT_EQ(Must(Must(file.Part("p", 4, 5)).Head(99)), "45678");
    EXPECT_ERROR(file.Read(8, int64_t{1} << 60), kDataLoss, path, "cut off");
    EXPECT_ERROR(Must(file.Part("p", 4, 5)).Read(3, 3), kDataLoss,
                 "p: cut off");
  }
}

TEST(InputFile, RefusesWhatIsNoFile) {
  const fs::path folder = test::ScratchFolder();
  ASSERT_EQ(mkfifo((folder / "fifo").c_str(), 0600), 0);
  EXPECT_ERROR(ReadFile(folder / "fifo"), kDataLoss, "fifo", "a pipe");
  EXPECT_ERROR(ReadFile(folder), kDataLoss, "a folder");
  EXPECT_ERROR(ReadFile(folder / "no\x1bne"), kNotFound, "no\\x1bne");
}

TEST(InputFile, ReportsAFileThatShrinks) {
  const std::string path = test::ScratchFolder() / "a";
  test::WriteBytes(path, "0123456789");
  const InputFile file = Must(InputFile::Open(path));
  fs::resize_file(path, 4);
  EXPECT_ERROR(file.ReadAll(), kDataLoss, path, "cut off");
}

TEST(OutputFile, AppearsOnlyOnCommit) {
  const fs::path folder = test::ScratchFolder();
  test::WriteBytes(folder / "a", "old");
  EXPECT_OK(Must(OutputFile::Create(folder / "a")).Write("dropped"));
  OutputFile file = Must(OutputFile::Create(folder / "a"));
  EXPECT_OK(file.Write("..c"));
  EXPECT_OK(file.WriteAt(0, "ab"));
  EXPECT_OK(file.Write("d"));
  EXPECT_EQ(test::ReadBytes(folder / "a"), "old");
  EXPECT_OK(file.Commit());
  EXPECT_EQ(test::ReadBytes(folder / "a"), "abcd");
  EXPECT_EQ(CountFiles(folder), 1);
  EXPECT_ERROR(WriteFile(folder, ""), kUnavailable, "a folder");
  EXPECT_ERROR(WriteFile(folder / "none/a", ""), kNotFound, "none/a");
}

TEST(OutputFile, AFailedWriteHarmsNothing) {
  const fs::path folder = test::ScratchFolder();
  test::WriteBytes(folder / "a", "old");
  rlimit before;
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const absl::Status status = WriteFile(folder / "a", std::string(200, 'x'));
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_ERROR(status, kUnavailable, "a: cannot write");
  EXPECT_EQ(test::ReadBytes(folder / "a"), "old");
  EXPECT_EQ(CountFiles(folder), 1);
}

TEST(FileLock, WaitsForTheHolder) {
  const fs::path folder = test::ScratchFolder();
  std::optional<FileLock> first = Must(FileLock::Acquire(folder / "lock"));
  EXPECT_ERROR(FileLock::Acquire(folder / "lock",
                                 [] { return absl::CancelledError("held"); }),
               kCancelled, "held");
  EXPECT_OK(FileLock::Acquire(folder / "lock", [&] {
    first.reset();
    return absl::OkStatus();
  }));
  EXPECT_EQ(CountFiles(folder), 0);
}

TEST(CacheFolder, FollowsTheEnvironment) {
  setenv("HOME", "/h", 1);
  setenv("XDG_CACHE_HOME", "/x", 1);
  setenv("HEADRACE_CACHE", "/own", 1);
  EXPECT_EQ(Must(CacheFolder()), "/own");
  unsetenv("HEADRACE_CACHE");
  EXPECT_EQ(Must(CacheFolder()), "/x/headrace");
  setenv("XDG_CACHE_HOME", "relative", 1);
  EXPECT_EQ(Must(CacheFolder()), "/h/.cache/headrace");
}

TEST(Checksum, GivesThePublishedValues) {
  EXPECT_EQ(Checksum(Checksum::kMd5).Hex(), "d41d8cd98f00b204e9800998ecf8427e");
  Checksum md5(Checksum::kMd5);
  for (int i = 0; i < 8; ++i) md5.Add("1234567890");
  EXPECT_EQ(md5.Hex(), "57edf4a22be3c955ac49da2e2107b67a");
  EXPECT_EQ(Checksum(Checksum::kSha256)
                .Add("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq")
                .Hex(),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

TEST(Sniff, NamesWhatItFinds) {
  EXPECT_ERROR(WrongContent("f", "data", "\n<HTML>Gone</HTML>"), kDataLoss,
               "f: expected data, found a web page");
  EXPECT_ERROR(WrongContent("f", "data", {"\3757zXZ\0\0", 7}), kDataLoss, "xz");
  EXPECT_ERROR(WrongContent("f", "data", "BZh91AY&SY"), kDataLoss, "bzip2");
  EXPECT_ERROR(
      WrongContent("f", "data", "version https://git-lfs.github.com/spec/v1"),
      kDataLoss, "git lfs pull");
  EXPECT_ERROR(WrongContent("f", "data", "Not Found\n"), kDataLoss,
               "text: 'Not Found'");
  EXPECT_EQ(Sniff("").content, Content::kEmpty);
  EXPECT_EQ(Sniff({"\0\0\x08\3", 4}).content, Content::kIdx);
}

}  // namespace
}  // namespace headrace
