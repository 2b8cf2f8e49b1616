// The readers of files, and their caches, wherever the files are.

#include <cstdlib>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/arena.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/readers/source.h"
#include "headrace/datasets/storage/network.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/http_server.h"
#include "headrace/tests/support/images.h"
#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/pairs.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;

std::string Dot(char value) { return std::string("P5 1 1 255 ") + value; }

std::string Npy(std::string_view shape, std::string_view bytes) {
  const std::string header = absl::StrCat(
      "{'descr': '|u1', 'fortran_order': False, 'shape': (", shape, "), }\n");
  return absl::StrCat("\x93NUMPY\1", test::Little(0, 1),
                      test::Little(header.size(), 2), header, bytes);
}

// Each sample has the first value of each of its fields: "97 0, 98 1".
std::string Contents(const DatasetPtr& dataset) {
  Loader loader = Must(Loader::Create(dataset, {.threads = 4}));
  std::string text;
  for (const Batch& batch : test::Pass(loader)) {
    text += text.empty() ? "" : ",";
    for (const BatchField& field : batch.fields)
      absl::StrAppend(
          &text, text.empty() ? "" : " ",
          Must(Cast(field.values, {DType::kFloat64})).values<double>()[0]);
  }
  return text;
}

// The same files lie in a folder, on a web server and in a bucket.
class FilesTest : public testing::Test {
 protected:
  FilesTest() {
    EnableRemoteStorage();
    test::UseAsS3(server_);
    setenv("HEADRACE_CACHE", cache_.c_str(), 1);
    for (
        const auto& [name, bytes] : test::Members{
            {"train/ant/0.pgm", Dot(5)},
            {"train/bee/deep/1.pgm", Dot(6)},
            {"val/bee/2.pgm", Dot(7)},
            {"masks/ant/0.pgm", Dot(1)},
            {"masks/bee/deep/1.pgm", Dot(2)},
            {"list.csv",
             "file,kind\ntrain/ant/0.pgm,z\ntrain/bee/deep/1.pgm,y\n"},
            {"stems.csv", "file,score\nant/0,0.5\nbee/deep/1,1.5\n"},
            {"table.csv.gz", test::Gzip("x,y\n1,2\n3,4\n")},
            {"data.npy", Npy("2,", "\5\6")},
            {"labels.npy", Npy("2,", "\1\2")},
            {"both.npz", test::Zip({{"data.npy", Npy("2,", "\5\6")},
                                    {"labels.npy", Npy("2,", "\1\2")}})},
            {"shard.tar", test::Tar({{"0.pgm", Dot(5)}, {"0.cls", "3"}})},
            {"coco.json",
             R"({"images": [{"id": 9, "file_name": "ant/0.pgm"}], "annotations": [{"image_id": 9, "category_id": "dog", "bbox": [0, 0, 1, 1]}], "categories": [{"id": "dog"}, {"id": "cat"}]})"}})
      Put(name, bytes);
  }

  void Put(const std::string& name, const std::string& bytes) {
    test::WriteBytes(folder_ / name, bytes);
    server_.Put("b/" + name, bytes);
  }

  const internal::ThreadLimitForTest limit_{4};
  test::HttpServer server_;
  const std::filesystem::path folder_ = test::ScratchFolder(),
                              cache_ = test::ScratchFolder();
  const std::string local_ = folder_.string() + "/",
                    web_ = server_.url() + "/b/", bucket_ = "s3://b/";
};

TEST_F(FilesTest, EveryReaderOfNamedFilesTakesAUrl) {
  for (const std::string& root : {local_, web_, bucket_}) {
    SCOPED_TRACE(root);
    EXPECT_EQ(Contents(Must(OpenSource("manifest:" + root + "list.csv",
                                       {{"label", "kind"}}))),
              "5 1, 6 0");
    EXPECT_EQ(
        Contents(Must(OpenSource(root + "table.csv.gz", {{"target", "y"}}))),
        "1 2, 3 4");
    EXPECT_EQ(Contents(Must(OpenSource(root + "data.npy"))), "5 1, 6 2");
    EXPECT_EQ(Contents(Must(OpenSource(root + "both.npz"))), "5 1, 6 2");
    EXPECT_EQ(Contents(Must(OpenSource(root + "shard.tar"))), "5 3");
    EXPECT_EQ(
        Contents(Must(OpenSource("coco:" + root + "train",
                                 {{"annotation_file", root + "coco.json"}}))),
        "5 0 1 1 0 9");
  }
}

TEST_F(FilesTest, EveryReaderOfFoldersTakesABucket) {
  for (const std::string& root : {local_, bucket_}) {
    SCOPED_TRACE(root);
    const DatasetPtr photos = Must(OpenSource("folder:" + root + "train"));
    EXPECT_EQ(Contents(photos), "5 0, 6 1");
    EXPECT_EQ(photos->Fingerprint(),
              Must(OpenSource("folder:" + local_ + "train"))->Fingerprint());
    EXPECT_ERROR(OpenSource("folder:" + root + "val"), kInvalidArgument,
                 "lacks the class 'ant'");
    EXPECT_ERROR(OpenSource("folder:" + root + "none"), kNotFound, "none");
    EXPECT_EQ(Contents(Must(
                  OpenSource("manifest:" + root + "stems.csv",
                             {{"label", "score"}, {"root", root + "train"}}))),
              "5 0.5, 6 1.5");
    EXPECT_EQ(Contents(Must(OpenSource("segmentation:" + root + "train",
                                       {{"mask_folder", root + "masks"}}))),
              "5 1, 6 2");
  }
  EXPECT_ERROR(OpenSource("folder:" + web_ + "train"), kInvalidArgument,
               "cannot be listed", "Manifest");
}

TEST_F(FilesTest, WhatDoesNotPairUpIsNamed) {
  Put("train/ant/3.pgm", Dot(1));
  const Args masks = {{"mask_folder", local_ + "masks"}};
  EXPECT_ERROR(OpenSource("segmentation:" + local_ + "train", masks), kNotFound,
               "ant/3.pgm: it has no mask");
  Put("masks/ant/3.pgm", "P5 2 1 255 ab");
  EXPECT_ERROR(
      test::GetPair(
          *Must(OpenSource("segmentation:" + local_ + "train", masks)), 1),
      kDataLoss, "same height and width");
  Put("gap.csv", "file,kind\na.pgm,z\nb.pgm,\n");
  EXPECT_ERROR(
      OpenSource("manifest:" + local_ + "gap.csv", {{"label", "kind"}}),
      kDataLoss, "line 3", "label is missing");
}

TEST_F(FilesTest, CachesChangeNoBitUnderManyThreads) {
  for (int i = 0; i < 12; ++i)
    Put(absl::StrCat("photos/a/", i, ".jpg"),
        test::EncodeJpeg(test::Scene(64, 80, 3, i)));
  const auto epochs = [](const std::string& root, const Args& args) {
    Loader loader =
        Must(Loader::Create(Must(OpenSource("folder:" + root + "photos", args)),
                            {.transform = "random_crop(size=20)",
                             .batch_size = 4,
                             .threads = 4,
                             .read_threads = 4}));
    return std::vector{test::ValidRows(test::Pass(loader)),
                       test::ValidRows(test::Pass(loader)),
                       test::ValidRows(test::Pass(loader))};
  };
  const auto plain = epochs(local_, {{"entry_point_bytes", 0}});
  EXPECT_EQ(epochs(local_, {}), plain);
  EXPECT_EQ(epochs(local_, {{"cache_bytes", 1 << 20}}), plain);
  EXPECT_FALSE(std::filesystem::is_empty(cache_ / "pixels"));
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(epochs(bucket_, {{"remote_cache_bytes", 1 << 20}}), plain);
  EXPECT_EQ(server_.bodies(), 12);
}

}  // namespace

}  // namespace headrace
