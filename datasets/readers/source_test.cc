#include "headrace/datasets/readers/source.h"

#include <cstdlib>
#include <filesystem>
#include <string>

#include "gtest/gtest.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/dataset_files.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/readers.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::test {
namespace {

const std::string kPixel = "P6 1 1 255 abc", kTable = "x,y\n1,2\n";

Members Idxs(const std::string& folder, std::string_view labels = "\1") {
  return {{folder + "train-images-idx3-ubyte",
           Idx({std::ssize(labels), 1, 1}, labels)},
          {folder + "train-labels-idx1-ubyte.gz",
           Gzip(Idx({std::ssize(labels)}, labels))}};
}

std::string KindOf(const Members& files, const std::string& path = "",
                   const Args& args = {}) {
  const absl::StatusOr<DatasetPtr> dataset =
      OpenSource((FolderOf(files) / path).string(), args);
  return dataset.ok() ? (*dataset)->info().kind : dataset.status().ToString();
}

TEST(OpenSource, RecognizesABarePath) {
  EXPECT_EQ(KindOf(Idxs("")), "mnist");
  EXPECT_EQ(KindOf(Idxs("KMNIST/raw/")), "kmnist");
  EXPECT_EQ(KindOf(Idxs("KMNIST/raw/"), "KMNIST/raw/train-images-idx3-ubyte"),
            "kmnist");
  EXPECT_EQ(KindOf(Idxs("", {"\11\0\0\3\0\2\7\2", 8})), "fashion_mnist");
  EXPECT_EQ(KindOf({{"a.zip", Zip(Idxs("fashion/"))}}), "fashion_mnist");
  const Members cifar = {{"readme.html", "<html>"},
                         {"test_batch", CifarPickle("\1", CifarPixels(1))}};
  EXPECT_EQ(
      KindOf({{"download", Gzip(Tar(cifar))}}, "download", {{"mode", "test"}}),
      "cifar10");
  EXPECT_EQ(KindOf(cifar, "test_batch"), "cifar10");
  EXPECT_EQ(KindOf({{"a:b.txt", kTable}}, "a:b.txt"), "csv");
  EXPECT_EQ(KindOf({{"deep/t.CSV.gz", Gzip(kTable)}}), "csv");
  EXPECT_EQ(KindOf({{"cat/1.ppm", kPixel}, {"labels.csv", kTable}}), "folder");
  const Members shard = {{"s-0.tar", Tar({{"1.ppm", kPixel}, {"1.cls", "0"}})}};
  EXPECT_EQ(KindOf(shard, "s-0.tar"), "tar");
  EXPECT_EQ(KindOf(shard, "s-{0..0}.tar"), "tar");
}

TEST(OpenSource, ListsTheReadingsThatFit) {
  Members both = Idxs("MNIST/raw/");
  both.emplace_back("test_batch", "");
  EXPECT_ERROR(OpenSource(FolderOf(both).string()), kInvalidArgument,
               "several ways", "cifar10:", "mnist:");
  EXPECT_ERROR(
      OpenSource(FolderOf({{"a.csv", kTable}, {"b.csv", kTable}}).string()),
      kInvalidArgument, "a.csv", "b.csv");
  EXPECT_ERROR(OpenSource(FolderOf({}).string()), kNotFound,
               "no files of a known dataset");
  EXPECT_ERROR(OpenSource((FolderOf({{"x", "BZh91AY&SY"}}) / "x").string()),
               kDataLoss, "bzip2");
  EXPECT_ERROR(OpenSource("mnsit:data"), kInvalidArgument, "'mnsit'", "mnist");
  EXPECT_ERROR(OpenSource("absent.csv"), kNotFound, "absent.csv");
}

TEST(OpenSource, ExplainsAModeThatDoesNotFit) {
  EXPECT_ERROR(OpenSource(FolderOf(Idxs("")).string(), {{"mode", "test"}}),
               kNotFound, "train-images-idx3-ubyte is, of another split");
  EXPECT_ERROR(OpenSource(FolderOf({{"cat/1.ppm", kPixel}}).string(),
                          {{"mode", "test"}}),
               kInvalidArgument, "folder: ", "'mode'");
}

TEST(OpenSource, AKnownNameMeansTheCache) {
  const std::filesystem::path cache = FolderOf(Idxs("kmnist/")),
                              before = std::filesystem::current_path();
  setenv("HEADRACE_CACHE", cache.c_str(), 1);
  EXPECT_OK(OpenSource("kmnist"));
  EXPECT_OK(OpenSource("kmnist:"));
  EXPECT_ERROR(OpenSource("cifar10"), kNotFound, "headrace download cifar10",
               "cifar-10-python.tar.gz", (cache / "cifar10").string());

  std::filesystem::current_path(FolderOf(Idxs("kmnist/")));
  EXPECT_ERROR(OpenSource("kmnist"), kInvalidArgument, "./kmnist",
               cache.string());
  setenv("HEADRACE_CACHE", ScratchFolder().c_str(), 1);
  EXPECT_OK(OpenSource("kmnist"));
  std::filesystem::current_path(before);
}

}  // namespace
}  // namespace headrace::test
