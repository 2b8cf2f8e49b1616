#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/datasets/storage/cache_section.h"
#include "headrace/datasets/storage/network.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/http_server.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

using internal::Storage;
using test::Must;

template <class Work>
void OnThreads(const Work& work) {
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int i = 0; i < 6; ++i) threads.emplace_back(work, i);
}

class RemoteTest : public testing::Test {
 protected:
  RemoteTest() {
    EnableRemoteStorage();
    test::UseAsS3(server_);
    server_.Put("b/d/digits", "0123456789");
  }

  test::HttpServer server_;
};

TEST_F(RemoteTest, ThreadsReadRangesThroughRefusals) {
  const std::string name = server_.url() + "/b/d/digits";
  const auto storage = Must(Storage::For({name}, {}));
  server_.Refuse(3);
  OnThreads([&](int i) {
    for (int round = 0; round < 10; ++round) {
      const internal::Piece piece = Must(storage->Read(name, {{i, 2}}));
      EXPECT_EQ(AsText(piece.bytes), absl::StrCat(i, i + 1));
      EXPECT_EQ(piece.object_size, 10);
    }
  });
  EXPECT_EQ(server_.requests().size(), 63);
}

TEST_F(RemoteTest, AFailureNamesTheObjectAndNoSecret) {
  const absl::Status missing =
      internal::ReadFileOrUrl(server_.url() + "/none?token=hush").status();
  EXPECT_ERROR(missing, kNotFound, "/none");
  EXPECT_EQ(missing.message().find("hush"), std::string::npos);
  server_.Refuse(2);
  EXPECT_ERROR(internal::OpenFileOrUrl("s3://b/d/digits", {.retries = 1}),
               kUnavailable, "s3://b/d/digits", "503");
}

TEST_F(RemoteTest, ABucketIsListedWholeOrByLevel) {
  server_.Put("b/d/e/f", "");
  server_.Put("b/d/e/g", "");
  const auto storage = Must(Storage::For({"s3://b/"}, {}));
  using Names = std::vector<std::string>;
  EXPECT_EQ(Must(storage->List("s3://b/d/")),
            (Names{"s3://b/d/digits", "s3://b/d/e/f", "s3://b/d/e/g"}));
  EXPECT_EQ(Must(storage->List("s3://b/d/", /*one_level=*/true)),
            (Names{"s3://b/d/digits", "s3://b/d/e/"}));
}

TEST_F(RemoteTest, ThreadsRenewKeysThatExpire) {
  const auto folder = test::ScratchFolder();
  const std::string keys = folder / "keys.json";
  const auto give = [&](const char* key, const char* year) {
    test::WriteBytes(
        keys, absl::StrCat(
                  R"({"Version": 1, "SecretAccessKey": "s", "AccessKeyId": ")",
                  key, R"(", "Expiration": ")", year, R"(-01-01T00:00:00Z"})"));
  };
  test::WriteBytes(folder / "config",
                   "[default]\ncredential_process = cat " + keys + "\n");
  setenv("AWS_CONFIG_FILE", (folder / "config").c_str(), 1);
  unsetenv("AWS_ACCESS_KEY_ID");
  unsetenv("AWS_SECRET_ACCESS_KEY");
  give("expired", "2001");
  const auto storage = Must(Storage::For({"s3://b/"}, {}));
  give("renewed", "2200");
  // Keys are renewed at most once a second.
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  OnThreads([&](int) {
    EXPECT_EQ(AsText(Must(storage->Read("s3://b/d/digits")).bytes),
              "0123456789");
  });
  EXPECT_OK(storage->Read("s3://b/d/digits"));
  EXPECT_NE(server_.requests().back().find("Credential=renewed/"),
            std::string::npos);
}

TEST(CacheSection, OneOfManyMakesAnEntryAndAFailureLeavesNone) {
  const auto folder = test::ScratchFolder();
  const std::string path =
      Must(internal::CacheSection::Open(folder, "s")).Entry(1, 2, "x");
  const auto is_there = [&] { return Exists(path); };
  EXPECT_ERROR(internal::MakeEntryOnce(
                   path, is_there,
                   [&](OutputFile& out) {
                     EXPECT_OK(out.Write("half"));
                     EXPECT_ERROR(
                         internal::MakeEntryOnce(
                             path, is_there,
                             [](OutputFile&) { return absl::OkStatus(); },
                             /*waits=*/false),
                         kAborted, "another");
                     return DataLoss("cut off");
                   }),
               kDataLoss, "cut off");
  EXPECT_TRUE(std::filesystem::is_empty(folder / "s"));
  std::atomic<int> writes = 0;
  OnThreads([&](int) {
    EXPECT_OK(internal::MakeEntryOnce(path, is_there, [&](OutputFile& out) {
      ++writes;
      return out.Write("whole");
    }));
    EXPECT_EQ(test::ReadBytes(path), "whole");
  });
  EXPECT_EQ(writes, 1);
  // The source has changed.
  EXPECT_NE(Must(internal::CacheSection::Open(folder, "s")).Entry(1, 3, "x"),
            path);
  EXPECT_FALSE(Exists(path));
}

}  // namespace

}  // namespace headrace
