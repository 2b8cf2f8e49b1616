#include "headrace/datasets/readers/mnist.h"

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/dataset_files.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/readers.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::test {
namespace {

const std::string kImagesName = "train-images-idx3-ubyte",
                  kLabelsName = "train-labels-idx1-ubyte";
const std::string kImages = Idx({2, 2, 3}, "abcdefghijkl"),
                  kLabels = Idx({2}, "\7\2");

Members Pair(const std::string& folder = "",
             const std::string& images = kImages,
             const std::string& labels = kLabels) {
  return {{folder + kImagesName, images}, {folder + kLabelsName, labels}};
}

Members operator+(Members first, const Members& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

absl::StatusOr<DatasetPtr> OpenPair(const std::string& images,
                                    const std::string& labels = kLabels) {
  return OpenMnist(FolderOf(Pair("", images, labels)));
}

TEST(Mnist, MatchesTheReferenceValues) {
  REQUIRE_DATA(DataPath("mnist"));
  ExpectReferenceValues(
      *Must(OpenMnist(DataPath("mnist"), {.mode = Split::kTest})));
  ExpectReferenceValues(
      *Must(OpenMnist(DataPath("mnist/t10k-labels-idx1-ubyte.gz"))));
}

TEST(FashionMnist, MatchesTheReferenceValues) {
  REQUIRE_DATA(DataPath("expected.json"));
  REQUIRE_DATA(kFashionMnistFolder);
  for (const Split mode : {Split::kTrain, Split::kTest})
    ExpectReferenceValues(*Must(OpenFashionMnist(kFashionMnistFolder, {mode})));
}

TEST(Mnist, ReadsEveryArrangement) {
  const Members other = Pair("FashionMNIST/raw/", Idx({2, 1, 1}, "no"));
  const std::vector<std::pair<std::string, Members>> cases = {
      {"", Pair()},
      {"",
       {{"train-images.idx3-ubyte", kImages},
        {"TRAIN-LABELS.IDX1-UBYTE", kLabels}}},
      {"", {{kImagesName + ".gz", kImages}, {kLabelsName, Gzip(kLabels)}}},
      {"",
       {{kImagesName + " (1).gz", Gzip(Gzip(kImages))},
        {kLabelsName + ".zip", Zip({{"x", kLabels}})}}},
      {"", Pair("", Gzip(kImages.substr(0, 3)) + Gzip(kImages.substr(3)))},
      {"",
       {{kImagesName + "/" + kImagesName, kImages},
        {kLabelsName + "/" + kLabelsName, kLabels}}},
      {"", Pair("my données/mnist/")},
      {"", other + Pair("MNIST/raw/")},
      {"", Pair("dataset/fashion-mnist/", Idx({2, 1, 1}, "no")) +
               Pair("dataset/mnist/")},
      {"",
       {{"archive.zip",
         Zip(Pair("a/", Gzip(kImages)) + Pair("__MACOSX/a/", "", ""))}}},
      {"",
       {{"outer.zip",
         Zip({{"readme", ""}, {"mnist.tgz", Gzip(Tar(Pair()))}})}}},
      {"download", {{"download", Gzip(Tar(other + Pair("MNIST/raw/")))}}},
      {kLabelsName, Pair()},
      {kImagesName + ".gz",
       Pair("", "stale") + Members{{kImagesName + ".gz", Gzip(kImages)}}},
  };
  for (const auto& [path, files] : cases) {
    SCOPED_TRACE(files.back().first);
    const DatasetPtr dataset = Must(OpenMnist(FolderOf(files) / path));
    EXPECT_EQ(dataset->info().sample_shape, (Shape{1, 2, 3}));
    EXPECT_EQ(SampleBytes(*dataset), "abcdefghijkl");
    EXPECT_EQ(Labels(*dataset), (std::vector<double>{7, 2}));
  }
}

TEST(Mnist, ReadsWiderElementsAsBigEndian) {
  const DatasetPtr dataset = Must(OpenPair(
      Idx({1, 1, 1}, Big(0x3fc00000, 4), 13), Idx({1}, Big(9, 4), 12)));
  EXPECT_EQ(Samples(*dataset), std::vector{1.5});
  EXPECT_EQ(Labels(*dataset), std::vector{9.0});
}

TEST(Mnist, TakesTheDefaultDTypeWhenOpened) {
  ASSERT_OK(SetDefaultDType(DType::kFloat64));
  const DatasetPtr dataset = Must(OpenKmnist(FolderOf(Pair())));
  ASSERT_OK(SetDefaultDType(DType::kFloat32));
  EXPECT_EQ(dataset->info().dtype, DType::kFloat64);
  EXPECT_EQ(dataset->info().fields[0].dtype, DType::kUInt8);
  EXPECT_EQ(
      Must(OpenMnist(FolderOf(Pair()), {.dtype = DType::kUInt8}))->info().dtype,
      DType::kUInt8);
}

TEST(Mnist, SaysWhatItLookedFor) {
  EXPECT_ERROR(OpenMnist(FolderOf({})), kNotFound, kImagesName,
               "train-images.idx3-ubyte", ".gz");
  EXPECT_ERROR(OpenMnist(FolderOf({}) / "absent"), kNotFound, "absent",
               "no such", kImagesName);
  EXPECT_ERROR(OpenMnist(FolderOf({{kImagesName, kImages}})), kNotFound,
               "lacks " + kLabelsName);
  EXPECT_ERROR(OpenMnist(FolderOf(Pair("FashionMNIST/raw/"))), kNotFound,
               "named for fashion_mnist");
  EXPECT_ERROR(OpenMnist(FolderOf(Pair("a/") + Pair("b/"))), kInvalidArgument,
               "/a and ", "/b hold");
}

TEST(Mnist, NamesTheFileAndItsFault) {
  EXPECT_ERROR(OpenPair("<html>Gone</html>"), kDataLoss, kImagesName,
               "a web page");
  EXPECT_ERROR(OpenPair(""), kDataLoss, kImagesName, "an empty file");
  EXPECT_ERROR(OpenPair("\x28\xb5\x2f\xfd..."), kDataLoss, kImagesName, "zstd");
  EXPECT_ERROR(OpenPair(Gzip(kImages).substr(0, 30)), kDataLoss, kImagesName,
               "cut off");
  EXPECT_ERROR(OpenPair(kImages.substr(0, 9)), kDataLoss, kImagesName,
               "cut off");
  EXPECT_ERROR(OpenPair(Gzip(Idx({2000000000, 28, 28}, "x"))), kDataLoss,
               kImagesName, "[2000000000,28,28]", "holds 1");
  EXPECT_ERROR(OpenPair(Idx({-1, -1, -1}, "x")), kDataLoss, kImagesName,
               "no file can hold");
  EXPECT_ERROR(OpenPair(kImages + "x"), kDataLoss, kImagesName, "holds 13");
  EXPECT_ERROR(OpenPair(Gzip(kImages + std::string(4 << 20, 'x'))), kDataLoss,
               kImagesName, "far more");
  EXPECT_ERROR(OpenPair(Gzip(Gzip(Gzip(Gzip(Gzip(kImages)))))), kDataLoss,
               kImagesName, "limit");
  EXPECT_ERROR(OpenPair(kLabels, kImages), kDataLoss, kImagesName,
               "expected images");
  EXPECT_ERROR(OpenPair(kImages, kImages), kDataLoss, kLabelsName,
               "expected labels");
  EXPECT_ERROR(OpenPair(kImages, Idx({1}, "\1")), kDataLoss, kLabelsName,
               "1 labels", "2 images");
  EXPECT_ERROR(OpenPair(kImages, Idx({2}, "\1\12")), kDataLoss, kLabelsName,
               "sample 1 has label 10");
  EXPECT_ERROR(OpenPair(Idx({0, 28, 28}, ""), Idx({0}, "")), kDataLoss,
               kImagesName, "no images");
}

Members Emnist(const std::string& set, const std::string& labels) {
  return {{"gzip/emnist-" + set + "-train-images-idx3-ubyte.gz", Gzip(kImages)},
          {"gzip/emnist-" + set + "-train-labels-idx1-ubyte.gz",
           Gzip(Idx({2}, labels))}};
}

TEST(Emnist, TurnsImagesUpright) {
  const std::string folder =
      FolderOf({{"EMNIST/raw/gzip.zip", Zip(Emnist("letters", "\1\32"))}});
  const DatasetPtr dataset = Must(OpenEmnist(folder));
  EXPECT_EQ(dataset->info().sample_shape, (Shape{1, 3, 2}));
  EXPECT_EQ(SampleBytes(*dataset), "adbecfgjhkil");
  EXPECT_EQ(dataset->info().classes.at(26), "z");
  EXPECT_EQ(SampleBytes(*Must(OpenEmnist(folder, {.upright = false}))),
            "abcdefghijkl");
}

TEST(Emnist, AsksWhichSet) {
  const std::filesystem::path folder =
      FolderOf(Emnist("balanced", "\1\56") + Emnist("byclass", "\1\75"));
  EXPECT_ERROR(OpenEmnist(folder), kInvalidArgument, "split=byclass, balanced");
  EXPECT_EQ(Must(OpenEmnist(folder, {.split = EmnistSplit::kBalanced}))
                ->info()
                .classes.size(),
            47);
  EXPECT_EQ(Must(OpenEmnist(folder /
                            "gzip/emnist-byclass-train-images-idx3-ubyte.gz"))
                ->info()
                .classes.size(),
            62);
}

}  // namespace
}  // namespace headrace::test
