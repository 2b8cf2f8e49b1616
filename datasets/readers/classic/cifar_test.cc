#include "headrace/datasets/readers/cifar.h"

#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/dataset_files.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/readers.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::test {
namespace {

absl::StatusOr<DatasetPtr> OpenBatch(const std::string& bytes) {
  return OpenCifar10(FolderOf({{"test_batch", bytes}}), {Split::kTest});
}

TEST(Cifar, MatchesTheReferenceValues) {
  REQUIRE_DATA(DataPath("cifar"));
  for (const std::string version : {"python", "binary"}) {
    for (const Split mode : {Split::kTrain, Split::kTest}) {
      ExpectReferenceValues(*Must(OpenCifar10(
          DataPath("cifar/cifar-10-" + version + ".tar.gz"), {mode})));
      const std::string hundred =
          DataPath("cifar/cifar-100-" + version + ".tar.gz");
      const DatasetPtr fine = Must(OpenCifar100(hundred, {mode}));
      ExpectReferenceValues(*fine);
      EXPECT_EQ(fine->info().classes.at(99), "worm");
      const DatasetPtr coarse =
          Must(OpenCifar100(hundred, {mode, CifarLabels::kCoarse}));
      ExpectReferenceValues(*coarse, "coarse_labels_sha256");
      EXPECT_EQ(coarse->info().classes.at(0), "aquatic_mammals");
    }
  }
  ExpectReferenceValues(*Must(OpenCifar10(DataPath("cifar"))));
  ExpectReferenceValues(*Must(OpenCifar100(DataPath("cifar"))));
}

TEST(Cifar, ReadsBatchesInOrderPackedOrNot) {
  for (const auto write : {CifarPickle, CifarRecords}) {
    Members files;
    for (const int number : {4, 3, 2, 5, 1}) {
      files.emplace_back(
          absl::StrCat("deep/cifar-10-batches/data_batch_", number,
                       write == CifarRecords ? ".bin" : ""),
          write(Little(number, 1), CifarPixels(1, (number - 1) * 3072)));
    }
    for (const Members& stored :
         {files,
          {{"x.tar", Tar(files)}},
          {{"x.zip", Zip(files)}},
          {{"x.tgz", Gzip(Tar(files))}},
          {{"x.zip", Zip({{"y.tgz", Gzip(Tar(files))}, {"readme", ""}})}}}) {
      const DatasetPtr dataset = Must(OpenCifar10(FolderOf(stored)));
      EXPECT_TRUE(SampleBytes(*dataset) == CifarPixels(5));
      EXPECT_EQ(Labels(*dataset), (std::vector<double>{1, 2, 3, 4, 5}));
    }
    files.pop_back();
    EXPECT_ERROR(OpenCifar10(FolderOf(files)), kNotFound, "lacks data_batch_1");
  }
}

TEST(Cifar, NamesTheFileAndItsFault) {
  const std::string pixels = CifarPixels(2),
                    pickle = CifarPickle("\1\2", pixels);
  EXPECT_ERROR(OpenBatch(pickle.substr(0, 999)), kDataLoss, "test_batch",
               "cut off");
  EXPECT_ERROR(OpenBatch(CifarRecords("\1\2", pixels).substr(0, 4000)),
               kDataLoss, "test_batch", "cut off");
  EXPECT_ERROR(OpenBatch(CifarRecords("\1\12", pixels)), kDataLoss,
               "test_batch", "sample 1 has label 10");
  EXPECT_ERROR(OpenBatch(CifarPickle("\1", pixels)), kDataLoss, "test_batch",
               "1 labels", "2 images");
  EXPECT_ERROR(OpenBatch(CifarPickle("\1\2", pixels + "x")), kDataLoss,
               "claims uint8 [2,3072]", "6145");
  EXPECT_ERROR(OpenBatch(absl::StrReplaceAll(pickle, {{"labels", "lapels"}})),
               kDataLoss, "no 'labels'");
  EXPECT_ERROR(OpenBatch("\n<html>"), kDataLoss, "test_batch", "a web page");
  EXPECT_ERROR(OpenBatch(""), kDataLoss, "test_batch", "empty");

  const std::string name = "cifar-10-python.tar.gz",
                    archive = Gzip(Tar({{"test_batch", pickle}}));
  EXPECT_ERROR(
      OpenCifar10(FolderOf({{name, archive.substr(0, archive.size() - 20)}})),
      kDataLoss, name, "cut off");
  EXPECT_ERROR(OpenCifar10(FolderOf({{name, "<html>"}}) / name), kDataLoss,
               name, "a web page");
  EXPECT_ERROR(
      OpenCifar10(FolderOf({{"cifar-10-python.tar.bz2", "BZh91AY&SY"}})),
      kDataLoss, "bzip2");
}

TEST(Cifar, ExecutesNothingAndBoundsPickles) {
  EXPECT_ERROR(OpenBatch("\x80\2cos\nsystem\nU\4true\x85R."), kDataLoss,
               "'os.system'", "nothing is executed");
  EXPECT_ERROR(OpenBatch("\x80\2" + std::string(65, '(')), kDataLoss,
               "limit of 64");
  EXPECT_ERROR(OpenBatch("\x80\2N" + std::string(65, '\x85')), kDataLoss,
               "limit of 64");
  EXPECT_ERROR(OpenBatch("\x80\2Nr\xff\xff\xff\x7f."), kDataLoss, "memo");
  EXPECT_ERROR(OpenBatch("\x80\4\x8e" + Little(-1, 8)), kDataLoss, "cut off");
}

}  // namespace
}  // namespace headrace::test
