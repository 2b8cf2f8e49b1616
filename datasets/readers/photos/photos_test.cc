#include "headrace/datasets/readers/photos/photos.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "gtest/gtest.h"
#include "headrace/datasets/readers/shards/shard_pattern.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/images.h"
#include "headrace/tests/support/pairs.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"
#include "headrace/tests/support/warnings.h"

namespace headrace {
namespace {

namespace fs = std::filesystem;
using test::Must;
using test::SameBits;
using test::WriteBytes;
using Names = std::vector<std::string>;

// An image of one pixel, which tells the files apart.
std::string Dot(char value) { return std::string("P5 1 1 255 ") + value; }

// Each sample's pixel and label: "a0 b1".
std::string Contents(const Dataset& dataset) {
  std::string text;
  for (int64_t i = 0; i < dataset.size(); ++i) {
    const absl::StatusOr<test::Pair> sample = test::GetPair(dataset, i);
    text += i > 0 ? " " : "";
    text +=
        sample.ok()
            ? absl::StrCat(std::string(1, static_cast<char>(
                                              sample->data.values<float>()[0])),
                           sample->label.values<int64_t>()[0])
            : "!";
  }
  return text;
}

TEST(ImageFolder, HasTorchvisionsOrder) {
  const fs::path root = test::ScratchFolder(),
                 elsewhere = test::ScratchFolder();
  char value = 'a';
  for (const char* name : {"Zebra/1.png", "ant/10.JPG", "ant/9.jpeg",
                           "ant/x/1.bmp", "ant/x-y/1.WebP", "ant/x/y/1.ppm"})
    WriteBytes(root / name, Dot(value++));
  for (const char* name : {"loose.png", "ant/notes.txt", "ant/._9.jpeg",
                           "ant/.cache/1.png", ".git/1.png"})
    WriteBytes(root / name, Dot('z'));
  WriteBytes(elsewhere / "1.pgm", Dot('g'));
  fs::create_directory_symlink(elsewhere, root / "linked");

  const DatasetPtr dataset = Must(OpenImageFolder(root));
  EXPECT_EQ(Contents(*dataset), "a0 b1 c1 d1 e1 f1 g2");
  EXPECT_EQ(dataset->info().classes, Names({"Zebra", "ant", "linked"}));
  EXPECT_EQ(dataset->SampleName(3), root / "ant/x/1.bmp");
}

TEST(ImageFolder, FingerprintIsOfRelativeNames) {
  const fs::path root = test::ScratchFolder();
  WriteBytes(root / "one/a/1.png", Dot('a'));
  const uint64_t before = Must(OpenImageFolder(root / "one"))->Fingerprint();
  EXPECT_EQ(before, 4716031243182861605u);  // Saved loader states hold it.
  fs::rename(root / "one", root / "two");
  EXPECT_EQ(Must(OpenImageFolder(root / "two/"))->Fingerprint(), before);
  fs::rename(root / "two/a/1.png", root / "two/a/2.png");
  EXPECT_NE(Must(OpenImageFolder(root / "two"))->Fingerprint(), before);
}

TEST(ImageFolder, BadLayoutsAreErrors) {
  const fs::path root = test::ScratchFolder();
  EXPECT_ERROR(OpenImageFolder(root / "missing"), kNotFound, "missing");
  WriteBytes(root / "a/1.png", Dot('a'));
  EXPECT_ERROR(OpenImageFolder(root / "a"), kNotFound, "no subfolders",
               "ImageFiles");
  fs::create_directory(root / "A");
  EXPECT_ERROR(OpenImageFolder(root), kNotFound,
               "/A: this class has no images");
  EXPECT_EQ(Contents(*Must(OpenImageFolder(root, {.allow_empty = true}))),
            "a1");
  fs::create_directory_symlink(root, root / "A/up");
  EXPECT_ERROR(OpenImageFolder(root), kDataLoss, "A/up: a link leads back");
}

TEST(ImageFolder, FilesMayVanishShrinkOrChange) {
  const fs::path root = test::ScratchFolder();
  for (const char* name : {"a/0.png", "a/1.png", "a/2.png", "a/3.png"})
    WriteBytes(root / name, Dot('a'));
  for (const int64_t cache_bytes : {1 << 20, 0}) {
    const DatasetPtr dataset = Must(OpenImageFolder(
        root, {.photos = {.cache_bytes = cache_bytes,
                          .cache_folder = test::ScratchFolder()}}));
    EXPECT_EQ(Contents(*dataset), "a0 a0 a0 a0");
    fs::remove(root / "a/0.png");
    fs::resize_file(root / "a/1.png", 11);
    const fs::file_time_type time = fs::last_write_time(root / "a/2.png");
    WriteBytes(root / "a/2.png", Dot('b'));
    fs::last_write_time(root / "a/2.png", time);
    EXPECT_EQ(Contents(*dataset), "! ! b0 a0");
    EXPECT_ERROR(test::GetPair(*dataset, 0), kNotFound, "a/0.png: ");
    EXPECT_ERROR(test::GetPair(*dataset, 1), kDataLoss, "a/1.png: ", "cut off");
    for (const char* name : {"a/0.png", "a/1.png", "a/2.png"})
      WriteBytes(root / name, Dot('a'));
  }
}

TEST(ImageFiles, TakesLabelsOfAnyShape) {
  const auto open = [](const fs::path& root, const Tensor& labels) {
    WriteBytes(root / "ab", Dot('a'));
    WriteBytes(root / "ac/d", Dot('b'));
    return OpenImageFiles({root / "ac/d", root / "ab"}, labels);
  };
  const Tensor classes = test::Make<int8_t>({2}, {7, 3}),
               boxes = test::Noise(DType::kFloat32, {2, 3, 4});
  const DatasetPtr dataset = Must(open(test::ScratchFolder(), classes));
  EXPECT_EQ(Contents(*dataset), "b7 a3");
  EXPECT_EQ(dataset->Fingerprint(),
            Must(open(test::ScratchFolder(), classes))->Fingerprint());
  const DatasetPtr boxed = Must(open(test::ScratchFolder(), boxes));
  EXPECT_TRUE(SameBits(Must(test::GetPair(*boxed, 1)).label, boxes.Row(1)));
  EXPECT_NE(boxed->Fingerprint(), dataset->Fingerprint());
  EXPECT_ERROR(OpenImageFiles({"a"}, classes), kInvalidArgument, "1 paths",
               "[2]");
}

TEST(TarShards, PatternsExpandAsInAShell) {
  using internal::ExpandShardPattern;
  EXPECT_EQ(Must(ExpandShardPattern("{a,b}-{09..10}.tar",
                                    **internal::Storage::For({}, {}))),
            Names({"a-09.tar", "a-10.tar", "b-09.tar", "b-10.tar"}));
  EXPECT_EQ(
      Must(ExpandShardPattern("s{10..9}", **internal::Storage::For({}, {}))),
      Names({"s10", "s9"}));
  EXPECT_ERROR(
      ExpandShardPattern("s{0..4000000000}", **internal::Storage::For({}, {})),
      kInvalidArgument, "more than");
  EXPECT_ERROR(ExpandShardPattern("s{0..1", **internal::Storage::For({}, {})),
               kInvalidArgument, "not closed");
  EXPECT_ERROR(ExpandShardPattern("s{a}", **internal::Storage::For({}, {})),
               kInvalidArgument, "neither");

  const fs::path root = test::ScratchFolder();
  for (const char* name : {"b.tar", "a.tgz", "{c}.tar", "notes.txt", ".d.tar"})
    WriteBytes(root / name, "");
  EXPECT_EQ(Must(ExpandShardPattern(root, **internal::Storage::For({}, {}))),
            Names({root / "a.tgz", root / "b.tar", root / "{c}.tar"}));
  EXPECT_EQ(Must(ExpandShardPattern(root / "*.tar",
                                    **internal::Storage::For({}, {}))),
            Names({root / "b.tar", root / "{c}.tar"}));
  EXPECT_EQ(Must(ExpandShardPattern(root / "{c}.tar",
                                    **internal::Storage::For({}, {}))),
            Names({root / "{c}.tar"}));
  EXPECT_ERROR(
      ExpandShardPattern(root / "*.zip", **internal::Storage::For({}, {})),
      kNotFound, "found no shards");
}

TEST(TarShards, GroupsMembersByKey) {
  const fs::path root = test::ScratchFolder();
  const std::string deep = std::string(150, 'd') + ".d/x";
  WriteBytes(root / "0.tar", test::Tar({{"README", ""},
                                        {"a.cls", "4\n"},
                                        {"._a.jpg", ""},
                                        {"a.2.0.JPG", Dot('a')},
                                        {deep + ".png", Dot('b')},
                                        {deep + ".cls", "5"}}));
  WriteBytes(root / "1.tar", test::Tar({}));
  WriteBytes(root / "2.tar",
             test::Tar({{deep + ".png", Dot('c')}, {deep + ".cls", "6"}}));
  const DatasetPtr dataset = Must(OpenTarShards(root / "{0..2}.tar"));
  EXPECT_EQ(Contents(*dataset), "a4 b5 c6");
  EXPECT_EQ(dataset->SampleName(0),
            absl::StrCat((root / "0.tar").string(), ": a.2.0.JPG"));
  EXPECT_EQ(Contents(*Must(OpenTarShards(
                root, {.image_field = "png", .label_field = std::nullopt}))),
            "! b0 c0");
  EXPECT_ERROR(OpenTarShards(root / "{0..3}.tar"), kNotFound, "3.tar");
  EXPECT_ERROR(OpenTarShards(root / "1.tar"), kDataLoss, "no samples");
}

TEST(TarShards, NamesASampleThatLacksAField) {
  const fs::path path = test::ScratchFolder() / "s.tar";
  WriteBytes(path, test::Tar({{"0.jpg", Dot('a')},
                              {"1.jpg", Dot('b')},
                              {"1.cls", "1"},
                              {"0.cls", "0"},
                              {"2.jpg", ""},
                              {"2.cls", "cat"},
                              {"3.jpg", ""},
                              {"3.seg.png", ""},
                              {"3.cls", "3"}}));
  const DatasetPtr dataset = Must(OpenTarShards(path));
  EXPECT_EQ(Contents(*dataset), "! b1 ! ! !");
  EXPECT_ERROR(test::GetPair(*dataset, 0), kDataLoss,
               "s.tar: 0.jpg: ", "no field 'cls'");
  EXPECT_ERROR(test::GetPair(*dataset, 2), kDataLoss,
               "s.tar: 0: ", "no image field");
  EXPECT_ERROR(test::GetPair(*dataset, 3), kDataLoss,
               "'cat', which is no integer");
  EXPECT_ERROR(test::GetPair(*dataset, 4), kDataLoss,
               "more than one image field", "'seg.png'");
  EXPECT_ERROR(OpenTarShards(path, {.label_field = "label"}), kDataLoss,
               "no field 'label'");
}

TEST(TarShards, NoticesAShardThatChanges) {
  const fs::path path = test::ScratchFolder() / "s.tar";
  WriteBytes(path, test::Tar({{"0.jpg", Dot('a')}, {"0.cls", "0"}}));
  const DatasetPtr dataset = Must(OpenTarShards(path));
  WriteBytes(path, test::Tar({{"1.jpg", Dot('b')}, {"1.cls", "1"}}));
  fs::last_write_time(path,
                      fs::last_write_time(path) + std::chrono::seconds(1));
  EXPECT_ERROR(test::GetPair(*dataset, 0), kDataLoss,
               "s.tar: 0.jpg: the shard has changed");
  fs::remove(path);
  EXPECT_ERROR(test::GetPair(*dataset, 0), kNotFound, "s.tar");
}

// The only file in `folder`.
fs::path OnlyFile(const fs::path& folder) {
  const std::vector<fs::path> files(fs::directory_iterator(folder), {});
  EXPECT_EQ(files.size(), 1u);
  return files.at(0);
}

TEST(TarShards, InflatesAGzippedShardOnce) {
  const fs::path path = test::ScratchFolder() / "s.tar",
                 cache = test::ScratchFolder();
  const auto open = [&] {
    return OpenTarShards(path, {.photos = {.cache_folder = cache}});
  };
  const std::string packed =
      test::Gzip(test::Tar({{"0.jpg", Dot('a')}, {"0.cls", "0"}}));
  WriteBytes(path, packed.substr(0, packed.size() - 20));
  EXPECT_ERROR(open(), kDataLoss, "s.tar", "cut off");
  EXPECT_TRUE(fs::is_empty(cache / "shards"));

  WriteBytes(path, packed);
  EXPECT_EQ(Contents(*Must(open())), "a0");
  fs::last_write_time(OnlyFile(cache / "shards"),
                      fs::last_write_time(path) - std::chrono::hours(1));
  EXPECT_EQ(Contents(*Must(open())), "a0");
  EXPECT_LT(fs::last_write_time(OnlyFile(cache / "shards")),
            fs::last_write_time(path));

  WriteBytes(path,
             test::Gzip(test::Tar({{"0.jpg", Dot('b')}, {"0.cls", "0"}})));
  EXPECT_EQ(Contents(*Must(open())), "b0");
  OnlyFile(cache / "shards");
}

TEST(TarShards, SaysWhyItsCopyHasGone) {
  const fs::path path = test::ScratchFolder() / "s.tgz";
  const TarShardsOptions options = {
      .photos = {.cache_folder = test::ScratchFolder()}};
  WriteBytes(path,
             test::Gzip(test::Tar({{"0.jpg", Dot('a')}, {"0.cls", "0"}})));
  const DatasetPtr first = Must(OpenTarShards(path, options));
  fs::last_write_time(path,
                      fs::last_write_time(path) + std::chrono::seconds(1));
  EXPECT_EQ(Contents(*first), "a0");
  EXPECT_EQ(Contents(*Must(OpenTarShards(path, options))), "a0");
  EXPECT_ERROR(test::GetPair(*first, 0), kDataLoss,
               "s.tgz: 0.jpg: the shard has changed");
}

TEST(TarShards, ReadsARealShard) {
  const fs::path path = test::DataPath("formats/webdataset/sample.tgz");
  REQUIRE_DATA(path);
  const DatasetPtr dataset = Must(
      OpenTarShards(path, {.photos = {.cache_folder = test::ScratchFolder()}}));
  ASSERT_EQ(dataset->size(), 90);
  EXPECT_EQ(Must(test::GetPair(*dataset, 89)).data.shape(), Shape({3, 28, 28}));
}

class PixelCacheTest : public testing::Test {
 protected:
  static constexpr int64_t kImages = 24,
                           kImageBytes = int64_t{40} * (50 * 3 + 8),
                           kWholeBytes = kImages * (16 + kImageBytes);

  PixelCacheTest() {
    for (int i = 0; i < kImages; ++i)
      WriteBytes(root_ / absl::StrCat("a/", i, ".jpg"),
                 test::EncodeJpeg(test::Scene(40, 50, 3, i),
                                  {.across = 2, .down = 2}));
  }

  DatasetPtr Open(int64_t cache_bytes = 1 << 30) const {
    return Must(OpenImageFolder(root_, {.photos = {.cache_bytes = cache_bytes,
                                                   .cache_folder = cache_,
                                                   .dtype = DType::kUInt8}}));
  }

  // How many samples of an epoch fail, or differ from those without a cache.
  int Wrong(const Dataset& dataset,
            std::string_view steps = "random_resized_crop(size=8)") {
    const Transform transform = Must(Transform::Parse(steps));
    const DatasetPtr plain = Open(0);
    int wrong = 0;
    ++epoch_;
    for (int64_t i = 0; i < kImages; ++i) {
      const absl::StatusOr<test::Pair> sample =
          test::GetPair(dataset, i, transform, 0, epoch_);
      wrong +=
          sample.ok() &&
                  test::BytesOf(sample->data) ==
                      test::BytesOf(
                          Must(test::GetPair(*plain, i, transform, 0, epoch_))
                              .data)
              ? 0
              : 1;
    }
    return wrong;
  }

  fs::path File() const { return OnlyFile(cache_ / "pixels"); }

  // A cache miss would write to the file, and so change its modification time.
  void ExpectOnlyHits() {
    const fs::file_time_type past =
        fs::last_write_time(File()) - std::chrono::hours(1);
    fs::last_write_time(File(), past);
    EXPECT_EQ(Wrong(*Open(), ""), 0);
    EXPECT_EQ(Wrong(*Open()), 0);
    EXPECT_EQ(fs::last_write_time(File()), past);
  }

  static pid_t Spawn(const std::function<int()>& body) {
    const pid_t child = fork();
    if (child == 0) _exit(body());
    return child;
  }

  static int Wait(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
  }

  static void LimitFileSize(rlim_t bytes, void (*on_signal)(int)) {
    const rlimit limit = {bytes, bytes};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, on_signal);
  }

  const fs::path root_ = test::ScratchFolder(), cache_ = test::ScratchFolder();
  int64_t epoch_ = 0;
};

TEST_F(PixelCacheTest, ServesLaterRuns) {
  EXPECT_EQ(Wrong(*Open()), 0);
  EXPECT_EQ(fs::file_size(File()), kWholeBytes);
  ExpectOnlyHits();
}

TEST_F(PixelCacheTest, KeepsToItsLimit) {
  const DatasetPtr dataset = Open(kWholeBytes - 1);
  EXPECT_EQ(Wrong(*dataset) + Wrong(*dataset), 0);
  EXPECT_EQ(fs::file_size(File()), kWholeBytes - kImageBytes);
}

TEST_F(PixelCacheTest, ANewListOfFilesReplacesTheOldCache) {
  EXPECT_EQ(Wrong(*Open()), 0);
  const fs::path old = File();
  fs::rename(root_ / "a/0.jpg", root_ / "a/z.jpg");
  EXPECT_EQ(Wrong(*Open()), 0);
  EXPECT_NE(File(), old);
}

TEST_F(PixelCacheTest, DamageIsNeverServed) {
  const DatasetPtr dataset = Open();
  EXPECT_EQ(Wrong(*dataset), 0);
  RandomStream random(1);
  for (int round = 0; round < 12; ++round) {
    std::string bytes = test::ReadBytes(File());
    for (int i = 0; i < 20; ++i)
      bytes[random.Below(round % 3 == 0 ? kImages * 16 : bytes.size())] ^=
          static_cast<char>(1 << random.Below(8));
    WriteBytes(File(), round % 4 == 3
                           ? bytes.substr(0, random.Below(bytes.size()))
                           : bytes);
    EXPECT_EQ(Wrong(*dataset, ""), 0);
  }
  fs::remove_all(cache_);
  EXPECT_EQ(Wrong(*dataset), 0);
}

TEST_F(PixelCacheTest, ProcessesFillOneCache) {
  const DatasetPtr inherited = Open();
  const pid_t children[] = {Spawn([&] { return Wrong(*Open()); }),
                            Spawn([&] { return Wrong(*inherited); })};
  EXPECT_EQ(Wrong(*inherited), 0);
  for (const pid_t child : children) EXPECT_EQ(Wait(child), 0);
  EXPECT_EQ(Wrong(*inherited), 0);
  EXPECT_EQ(fs::file_size(File()), kWholeBytes);
  ExpectOnlyHits();
}

TEST_F(PixelCacheTest, AWriterIsKilledInTheMiddleOfAnImage) {
  // Set up a cache in which every image has space reserved, but no pixels.
  EXPECT_EQ(Wrong(*Open()), 0);
  fs::resize_file(File(), kImages * 16);
  fs::resize_file(File(), kWholeBytes);
  const int status = Wait(Spawn([&] {
    LimitFileSize(kWholeBytes - kImageBytes * 7 / 2,
                  [](int) { std::raise(SIGKILL); });
    return Wrong(*Open());
  }));
  ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  EXPECT_EQ(Wrong(*Open(), ""), 0);
  EXPECT_EQ(fs::file_size(File()), kWholeBytes);
  ExpectOnlyHits();
}

TEST_F(PixelCacheTest, AFullDiskIsOneWarning) {
  EXPECT_EQ(Wait(Spawn([&] {
              LimitFileSize(kWholeBytes / 2, SIG_IGN);
              const test::CaughtWarnings caught;
              const DatasetPtr dataset = Open();
              const int wrong = Wrong(*dataset) + Wrong(*dataset);
              return wrong == 0 && caught.messages().size() == 1 &&
                             absl::StrContains(caught.messages()[0],
                                               ".pixels: cannot write")
                         ? 0
                         : 1;
            })),
            0);
  EXPECT_EQ(Wrong(*Open()), 0);
  ExpectOnlyHits();
}

}  // namespace
}  // namespace headrace
