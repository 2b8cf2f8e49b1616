// Tests the download logic against a scripted transfer. tests/download tests it
// with the real client and a server.

#include "headrace/datasets/download/download.h"

#include <filesystem>
#include <iterator>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/datasets/storage/checksum.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

constexpr std::string_view kBody = "0123456789";

class DownloadTest : public testing::Test {
 protected:
  absl::StatusOr<std::string> Get(const Transfer& transfer) {
    return Download(
        dataset_,
        [&](const Request& request, Receiver& receiver) {
          log_.push_back(absl::StrCat(request.url, "@", request.offset));
          return transfer(request, receiver);
        },
        options_);
  }

  // Sends up to `count` bytes of the range that is asked for.
  static absl::Status Serve(const Request& request, Receiver& receiver,
                            size_t count = kBody.size()) {
    if (receiver.Begin({.status = 206, .offset = request.offset, .size = 10}))
      receiver.Take(kBody.substr(request.offset, count));
    return absl::OkStatus();
  }

  int CountFiles() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }

  const std::filesystem::path folder_ = test::ScratchFolder();
  RemoteDataset dataset_ = {
      "set",
      {{"a", Checksum(Checksum::kSha256).Add(kBody).Hex()}},
      {"x://one/", "x://user:secret@two"},
      10};
  DownloadOptions options_ = {
      .out = folder_.string(), .retries = 1, .retry_delay = 0};
  std::vector<std::string> log_;
};

TEST_F(DownloadTest, StaysWithTheMirrorThatServes) {
  dataset_.files.push_back({"b", Checksum(Checksum::kMd5).Add(kBody).Hex()});
  ASSERT_OK(Get([](const Request& request, Receiver& receiver) {
    return request.url.starts_with("x://one") ? absl::UnavailableError("down")
                                              : Serve(request, receiver);
  }));
  EXPECT_EQ(log_, (std::vector<std::string>{"x://one/a@0", "x://one/a@0",
                                            "x://user:secret@two/a@0",
                                            "x://user:secret@two/b@0"}));
  EXPECT_EQ(test::ReadBytes(folder_ / "b"), kBody);
  EXPECT_EQ(CountFiles(), 2);
}

TEST_F(DownloadTest, TriesThatBringBytesAreFree) {
  ASSERT_OK(Get([](const Request& request, Receiver& receiver) {
    return Serve(request, receiver, 3);
  }));
  EXPECT_EQ(log_, (std::vector<std::string>{"x://one/a@0", "x://one/a@3",
                                            "x://one/a@6", "x://one/a@9"}));
}

TEST_F(DownloadTest, StartsOverIfTheOldPartWasWrong) {
  test::WriteBytes(folder_ / ".a.part", "xxx");
  ASSERT_OK(Get([](const Request& request, Receiver& receiver) {
    return Serve(request, receiver);
  }));
  EXPECT_EQ(log_, (std::vector<std::string>{"x://one/a@3", "x://one/a@0"}));
}

TEST_F(DownloadTest, DropsAServerThatSendsTooMuch) {
  const absl::Status status =
      Get([](const Request&, Receiver& receiver) {
        for (bool wanted = receiver.Begin({.status = 200}); wanted;)
          wanted = receiver.Take("x");
        return absl::OkStatus();
      }).status();
  EXPECT_ERROR(status, kUnavailable,
               "x://two/a: the server sends more than the 10 bytes",
               "put a (from x://one/) in " + folder_.string());
  EXPECT_EQ(CountFiles(), 0);
}

TEST_F(DownloadTest, ProgressCanEndIt) {
  options_.progress = [](const DownloadProgress& now) {
    return absl::CancelledError(absl::StrCat(now.done, " of ", now.total));
  };
  EXPECT_ERROR(Get([](const Request& request, Receiver& receiver) {
                 return Serve(request, receiver, 4);
               }),
               kCancelled, "4 of 10");
  EXPECT_EQ(log_.size(), 1);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "a"));
}

TEST_F(DownloadTest, RefusesWrongCalls) {
  const Transfer none = [](const Request&, Receiver&) {
    return absl::OkStatus();
  };
  EXPECT_ERROR(
      Download("imagenet", none), kInvalidArgument, "'imagenet'",
      "cifar10, cifar100, emnist, fashion_mnist, kmnist, mnist, uci_housing");
  dataset_.files[0].name = "../a";
  EXPECT_ERROR(Get(none), kInvalidArgument, "plain file name");
  options_.mirror = "file:///etc";
  EXPECT_ERROR(Get(none), kInvalidArgument, "mirror", "http");
  EXPECT_TRUE(log_.empty());
}

TEST(Catalog, HasTheChecksumsOfTheRealFiles) {
  REQUIRE_DATA(test::DataPath("mnist"));
  const std::vector<RemoteFile>& files =
      test::Must(RemoteDatasets().Find("mnist"))->files;
  for (const RemoteFile& file : {files[2], files[3]}) {
    EXPECT_EQ(Checksum(Checksum::kSha256)
                  .Add(test::ReadBytes(test::DataPath("mnist") / file.name))
                  .Hex(),
              file.checksum);
  }
}

}  // namespace
}  // namespace headrace
