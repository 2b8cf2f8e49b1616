// tools/python compares every format's bytes with Pillow's.

#include "headrace/datasets/codecs/image/image.h"

#include <webp/encode.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/random.h"
#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"
#include "headrace/datasets/codecs/image/png_writer.h"
#include "headrace/datasets/codecs/image/sound_jpeg.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/images.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using std::string_literals::operator""s;
using test::EncodeJpeg;
using test::Make;
using test::Must;
using test::SameBits;
using test::Scene;

Region RandomRegion(const SampleSpec& image, RandomStream& random) {
  const auto top = static_cast<int64_t>(random.Below(image.height()));
  const auto left = static_cast<int64_t>(random.Below(image.width()));
  return {top, left,
          1 + static_cast<int64_t>(random.Below(image.height() - top)),
          1 + static_cast<int64_t>(random.Below(image.width() - left))};
}

// Each region has the bytes of the whole decode, or fails as that does.
void ExpectRegionsAgree(std::string_view file, int regions,
                        const ImageOptions& options = {},
                        internal::EntryPointStore* store = nullptr) {
  const absl::StatusOr<Tensor> whole = DecodeImage(file, options);
  RandomStream random(file.size());
  for (int i = 0; i < regions; ++i) {
    const absl::StatusOr<EncodedImage> image =
        internal::OpenImage(file, options, "", store, 0);
    if (!image.ok()) return;
    const Region r = RandomRegion(image->spec, random);
    Scratch scratch;
    const absl::StatusOr<SampleView> view = image->pixels->Decode(r, scratch);
    ASSERT_EQ(view.status(), whole.status());
    if (!view.ok()) continue;
    const Tensor hwc = view->AsTensor().View(
        {r.height, r.width, 3},
        {view->strides[1], view->strides[2], view->strides[0]});
    ASSERT_TRUE(test::BytesOf(hwc) ==
                test::BytesOf(
                    whole->Slice(0, r.top, r.height).Slice(1, r.left, r.width)))
        << r.height << "x" << r.width << " at " << r.top << "," << r.left;
  }
}

std::string EncodeWebp(const Tensor& hwc) {
  uint8_t* bytes = nullptr;
  const int width = static_cast<int>(hwc.shape()[1]);
  const size_t size = WebPEncodeLosslessRGB(hwc.values<uint8_t>().data(), width,
                                            static_cast<int>(hwc.shape()[0]),
                                            width * 3, &bytes);
  std::string file(reinterpret_cast<const char*>(bytes), size);
  WebPFree(bytes);
  return file;
}

std::string Bmp(int width, int height, int bits, int compression,
                const std::string& tables, const std::string& data) {
  std::string file = "BM";
  const int table_bytes = static_cast<int>(tables.size());
  for (const int field :
       {0, 0, 54 + table_bytes, 40, width, height, 1 + (bits << 16),
        compression, 0, 0, 0, bits <= 8 ? table_bytes / 4 : 0, 0}) {
    for (int i = 0; i < 4; ++i) file += static_cast<char>(field >> 8 * i);
  }
  return file + tables + data;
}

std::vector<std::string> OneFileOfEachKind() {
  const Tensor scene = Scene(40, 48);
  return {EncodeJpeg(scene),
          EncodeJpeg(scene, {.across = 2, .down = 2, .restart_interval = 2}),
          EncodeJpeg(scene, {.across = 2, .progressive = true}),
          Must(EncodePng(scene)),
          EncodeWebp(scene),
          test::EncodePpm(scene),
          Bmp(48, 40, 24, 0, "", test::BytesOf(scene))};
}

TEST(Image, LosslessFormatsGiveTheirPixelsBack) {
  const Tensor scene = Scene(13, 17);
  for (const std::string& file :
       {Must(EncodePng(scene)), EncodeWebp(scene), test::EncodePpm(scene)})
    EXPECT_TRUE(SameBits(Must(DecodeImage(file)), scene));
  const Tensor green = scene.Slice(2, 1, 1);
  EXPECT_TRUE(SameBits(Must(DecodeImage(Must(EncodePng(green)))),
                       green.View({13, 17, 3}, {51, 3, 0})));
  EXPECT_ERROR(EncodePng(scene.Slice(2, 0, 2)), kInvalidArgument, "[13,17,2]");
}

TEST(Image, CyanCmykJpegIsCyan) {
  const Tensor inks =
      Make<uint8_t>({4}, {0, 255, 255, 255}).View({8, 8, 4}, {0, 0, 1});
  std::string bytes = test::BytesOf(inks);
  const Tensor rgb = Must(DecodeImage(
      EncodeJpeg(Must(Tensor::Wrap(bytes.data(), DType::kUInt8, {8, 8, 4})),
                 {.quality = 100})));
  EXPECT_TRUE(SameBits(
      rgb, Make<uint8_t>({3}, {0, 255, 255}).View({8, 8, 3}, {0, 0, 1})));
}

TEST(Image, OrientationAppliesOnRequest) {
  const std::string file =
      EncodeJpeg(Scene(8, 16), {.app1 = test::ExifWith(6)});
  const Tensor stored = Must(DecodeImage(file));
  ASSERT_EQ(stored.shape(), Shape({8, 16, 3}));
  const Tensor clockwise =
      stored.View({16, 8, 3}, {3, -48, 1}, int64_t{7} * 48);
  EXPECT_TRUE(
      SameBits(Must(DecodeImage(file, {.exif_orientation = true})), clockwise));

  const std::string xmp = EncodeJpeg(
      Scene(8, 16),
      {.app1 = "http://ns.adobe.com/xap/1.0/\0<x tiff:Orientation=\"6\"/>"s});
  EXPECT_TRUE(
      SameBits(Must(DecodeImage(xmp, {.exif_orientation = true})), clockwise));
  const std::string damaged =
      EncodeJpeg(Scene(8, 16), {.app1 = test::ExifWith(6).substr(0, 20)});
  EXPECT_TRUE(
      SameBits(Must(DecodeImage(damaged, {.exif_orientation = true})), stored));
}

TEST(Image, RegionsEqualTheWholeDecode) {
  const Tensor scene = Scene(53, 70);
  for (const int across : {1, 2, 4}) {
    for (const int down : {1, 2}) {
      for (const bool progressive : {false, true}) {
        SCOPED_TRACE(absl::StrCat(across, "x", down, " ", progressive));
        const std::string file = EncodeJpeg(
            scene,
            {.across = across, .down = down, .progressive = progressive});
        ExpectRegionsAgree(file, 150);
        for (const int side : {26, 13, 1})
          ExpectRegionsAgree(file, 40, {.draft = side});
      }
    }
  }
  for (char code = 0; code <= 9; ++code)
    ExpectRegionsAgree(
        EncodeJpeg(scene, {.across = 2, .app1 = test::ExifWith(code)}), 10,
        {.exif_orientation = true});
  for (const std::string& file : OneFileOfEachKind())
    ExpectRegionsAgree(file, 10);
}

HEADRACE_SIMD_SUITE(FastPathTest);

TEST_P(FastPathTest, JpegHasLibjpegsBytes) {
  RandomStream random(4);
  for (int i = 0; i < 600; ++i) {
    const Shape shape = {
        1 + static_cast<int64_t>(random.Below(40)),
        1 + static_cast<int64_t>(random.Below(i % 2 == 0 ? 20 : 150)),
        i % 7 == 0 ? 1 : 3};
    const test::JpegSettings settings = {
        .quality = std::min(1 + static_cast<int>(random.Below(130)), 100),
        .across = i % 3 == 0 ? 1 : 2,
        .down = i % 3 == 2 ? 2 : 1,
        .restart_interval = i % 4 == 0 ? static_cast<int>(random.Below(12)) : 0,
        .progressive = i >= 240,
        .optimise_codes = i % 5 < 2};
    std::string file =
        EncodeJpeg(random.Chance(0.3) ? test::Noise(DType::kUInt8, shape, i)
                                      : Scene(shape[0], shape[1], shape[2], i),
                   settings);
    SCOPED_TRACE(i);
    ASSERT_TRUE(test::BytesOf(Must(DecodeImage(file))) ==
                test::BytesOf(test::DecodeWithLibjpeg(file)));
    ExpectRegionsAgree(file, 3);
    const int scale = 2 << random.Below(3);
    if (const int64_t side = std::min(shape[0], shape[1]) / scale; side > 0) {
      ASSERT_TRUE(test::BytesOf(Must(DecodeImage(file, {.draft = side}))) ==
                  test::BytesOf(test::DecodeWithLibjpeg(file, scale)));
    }

    // Repeat the check with damaged entropy-coded data.
    const size_t data = file.find("\xff\xda") + (shape[2] == 1 ? 10 : 14);
    file[data + random.Below(file.size() - 2 - data)] =
        static_cast<char>(random.Bits());
    if (const absl::StatusOr<Tensor> damaged = DecodeImage(file);
        damaged.ok()) {
      ASSERT_TRUE(test::BytesOf(*damaged) ==
                  test::BytesOf(test::DecodeWithLibjpeg(file)));
    }
  }
}

TEST_P(FastPathTest, EntryPointsChangeNoByteAndNoVerdict) {
  RandomStream random(5);
  for (const int64_t budget : {200, 1 << 20}) {
    internal::EntryPointStore store(1, budget);
    // Each file takes the place of the last, and some differ from it in one
    // byte.
    std::string file;
    for (int i = 0; i < 36; ++i) {
      if (i % 3 == 0) {
        file = EncodeJpeg(Scene(70, 150, i == 15 ? 1 : 3, i),
                          {.across = 1 + i % 2,
                           .down = i % 4 == 1 ? 2 : 1,
                           .restart_interval = i % 9 == 0 ? i + 7 : 0});
      } else {
        file[700 + random.Below(file.size() - 700)] =
            static_cast<char>(random.Bits());
      }
      ExpectRegionsAgree(file, 25, {}, &store);
    }
  }
}

TEST(Image, EntryPointsAreKeptWithinTheirBudget) {
  const std::string file = EncodeJpeg(Scene(80, 160));
  constexpr int64_t kUnits = 200;
  const auto nearest_to_the_end = [&](int64_t files, int64_t budget,
                                      int64_t index) -> int64_t {
    internal::EntryPointStore store(files, budget);
    Scratch scratch;
    Must(Must(internal::OpenImage(file, {}, "", &store, index))
             .pixels->Decode({79, 159, 1, 1}, scratch));
    const auto points = store.Take(index, file, kUnits);
    internal::BitCursor cursor = {.end = file.size() * 8};
    return points == nullptr ? -1 : points->Jump(cursor, 0, kUnits - 1);
  };
  EXPECT_GT(nearest_to_the_end(1, 1 << 20, 0), 190);
  EXPECT_EQ(nearest_to_the_end(100, 2000, 9),
            190);  // Ten points, 19 units apart.
  EXPECT_EQ(nearest_to_the_end(100, 2000, 10), -1);
  EXPECT_EQ(nearest_to_the_end(1, 0, 0), -1);
}

// `filtered` has a filter's byte before each row.
std::string Png(int64_t height, int64_t width, int channels, int bits,
                const std::string& filtered) {
  const auto big = [](int64_t value) {
    std::string bytes = test::Little(value, 4);
    return std::string(bytes.rbegin(), bytes.rend());
  };
  const auto chunk = [&](const std::string& body) {
    return big(std::ssize(body) - 4) + body +
           big(static_cast<int64_t>(crc32_z(
               0, reinterpret_cast<const Bytef*>(body.data()), body.size())));
  };
  std::string packed(compressBound(filtered.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(filtered.data()), filtered.size());
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR" + big(width) + big(height) + static_cast<char>(bits) +
               "\0\4\2\6"[channels - 1] + "\0\0\0"s) +
         chunk("IDAT" + packed.substr(0, 5)) +
         chunk("IDAT" + packed.substr(5, size - 5)) + chunk("IEND");
}

// As the specification puts it.
int Predicted(int filter, int left, int up, int corner) {
  const auto distance = [&](int value) {
    return std::abs(left + up - corner - value);
  };
  const int predictions[] = {
      0, left, up, (left + up) / 2,
      std::ranges::min({left, up, corner}, {}, distance)};
  return predictions[filter];
}

TEST_P(FastPathTest, PngUndoesEveryFilter) {
  RandomStream random(6);
  for (int i = 0; i < 160; ++i) {
    const int64_t height = 1 + i % 23,
                  width = 1 + static_cast<int64_t>(
                                  random.Below(i % 3 == 0 ? 5 : 90));
    const int channels = 1 + i % 4, size = i % 8 < 4 ? 1 : 2,
              step = channels * size;
    std::vector<std::vector<int>> rows(height + 1,
                                       std::vector<int>((width + 1) * step));
    std::string filtered, expected;
    for (int64_t y = 1; y <= height; ++y) {
      const int filter = static_cast<int>(random.Below(5));
      filtered += static_cast<char>(filter);
      for (int64_t x = step; x < (width + 1) * step; ++x) {
        rows[y][x] = static_cast<int>(
            random.Below(i % 5 == 0 ? 6 : 256));  // Small ones tie.
        filtered += static_cast<char>(
            rows[y][x] - Predicted(filter, rows[y][x - step], rows[y - 1][x],
                                   rows[y - 1][x - step]));
      }
      for (int64_t x = step; x < (width + 1) * step; ++x)
        expected += static_cast<char>(rows[y][x ^ (size - 1)]);
    }
    const std::string file = Png(height, width, channels, 8 * size, filtered);
    ASSERT_TRUE(test::BytesOf(Must(DecodeImage(
                    file, {.color = Color::kUnchanged}))) == expected)
        << i;
    const Tensor high_bytes = Must(Tensor::Wrap(
        expected.data() + size - 1, DType::kUInt8, {height, width, 3},
        {width * step, step, channels < 3 ? 0 : size}));
    ASSERT_TRUE(SameBits(Must(DecodeImage(file)), high_bytes)) << i;
    ExpectRegionsAgree(file, 5);

    filtered[(height - 1) * (width * step + 1)] = 5;
    EXPECT_ERROR(DecodeImage(Png(height, width, channels, 8 * size, filtered)),
                 kDataLoss, "filter");
    ExpectRegionsAgree(Png(height, width, channels, 8 * size, filtered), 1);
  }
}

TEST(Image, RegionsOfRealFilesEqualTheWholeDecode) {
  REQUIRE_DATA(test::DataPath("formats/jpeg"));
  int decoded = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           test::DataPath("formats/jpeg"))) {
    if (!HasImageExtension(entry.path().string())) continue;
    SCOPED_TRACE(entry.path());
    const std::string file = test::ReadBytes(entry.path());
    decoded += DecodeImage(file).ok() ? 1 : 0;
    ExpectRegionsAgree(file, file.size() > 30'000 ? 2 : 20);
  }
  EXPECT_EQ(decoded, 38);  // All but the 12-bit files and the one with DNL.
}

TEST(Image, DamagedFilesPassOrFailAlikeUnderEveryCrop) {
  RandomStream random(1);
  for (const std::string& file : OneFileOfEachKind()) {
    for (int i = 0; i < 150; ++i) {
      std::string damaged = file;
      const size_t at = random.Below(file.size());
      damaged[at] = i % 3 == 0 ? '\xff' : static_cast<char>(random.Bits());
      if (i % 10 == 0) damaged.replace(at, std::string::npos, "\xff\xd9");
      SCOPED_TRACE(absl::StrCat(Quoted(file.substr(0, 4)), " of ", file.size(),
                                " bytes, at ", at));
      ExpectRegionsAgree(damaged, 4, {.max_pixels = 100'000});
    }
  }
}

TEST(Image, CutOffFilesFailEvenWhereTheRegionIsWhole) {
  for (const std::string& file : OneFileOfEachKind()) {
    for (const size_t size : {size_t{12}, file.size() / 2, file.size() - 40}) {
      const std::string cut = file.substr(0, size);
      const absl::StatusOr<EncodedImage> image = OpenImage(cut, {}, "a/b.img");
      Scratch scratch;
      EXPECT_ERROR(image.ok()
                       ? image->pixels->Decode({0, 0, 1, 1}, scratch).status()
                       : image.status(),
                   kDataLoss, "a/b.img: ", "cut off");
    }
  }
}

TEST(Image, BytesAfterTheEndOfAJpegAreIgnored) {
  const std::string file = EncodeJpeg(Scene(20, 20));
  EXPECT_TRUE(SameBits(Must(DecodeImage(file + "\xff\xd8 trailer")),
                       Must(DecodeImage(file))));
}

TEST(Image, AJpegOfEndlessScansIsRefused) {
  std::string file = EncodeJpeg(Scene(8, 8), {.progressive = true});
  file.resize(file.size() - 2);
  const std::string scan = file.substr(file.rfind("\xff\xda"));
  for (int i = 0; i < 1000; ++i) file += scan;
  EXPECT_ERROR(DecodeImage(file + "\xff\xd9"), kDataLoss,
               "more than 1000 scans");
}

TEST(Image, ThePixelLimitIsCheckedInTheHeader) {
  for (const std::string& file : OneFileOfEachKind()) {
    EXPECT_OK(OpenImage(file, {.max_pixels = 1920}));
    EXPECT_ERROR(OpenImage(file, {.max_pixels = 1919}), kDataLoss, "48 x 40",
                 "max_pixels=1919");
  }
  EXPECT_ERROR(DecodeImage("P5 9999999999 9999999999 255 x"), kDataLoss,
               "max_pixels=178956970");
  EXPECT_ERROR(DecodeImage("P5 0 4 255 x"), kDataLoss, "0 wide");
  EXPECT_ERROR(DecodeImage("P5 1 1 255 x", {.draft = 0}), kInvalidArgument,
               "draft");
}

TEST(Image, DraftKeepsBothSides) {
  const std::string file = EncodeJpeg(Scene(65, 130));
  EXPECT_EQ(Must(DecodeImage(file, {.draft = 33})).shape(),
            Shape({65, 130, 3}));
  EXPECT_EQ(Must(DecodeImage(file, {.draft = 32})).shape(), Shape({33, 65, 3}));
  EXPECT_EQ(Must(DecodeImage(file, {.draft = 1})).shape(), Shape({9, 17, 3}));
}

TEST(Image, OtherFormatsAreNamed) {
  EXPECT_ERROR(DecodeImage("....ftypavif"), kDataLoss, "an AVIF image");
  EXPECT_ERROR(DecodeImage("\n<html>Gone</html>"), kDataLoss, "a web page");
  EXPECT_ERROR(DecodeImage("hello"), kDataLoss, "expected a JPEG, PNG",
               "found text");
  EXPECT_ERROR(DecodeImage(""), kDataLoss, "empty");
}

TEST(Image, PnmInEveryForm) {
  const Tensor black_white = Make<uint8_t>({1, 2, 3}, {0, 0, 0, 255, 255, 255});
  for (const std::string& file :
       {"P1 2 1 10"s, "P4\n#c\n2 1\n\x80"s, "P2 2 1 7 0 #c\n7"s,
        "P5 2 1 15#c\n\0\x0f"s, "P3 2 1 1 0 0 0 1 1 1"s,
        "P5 2 1 65535 \0\xff\xff\0"s})
    EXPECT_TRUE(SameBits(Must(DecodeImage(file)), black_white)) << file;
  EXPECT_ERROR(DecodeImage("P2 2 1 7 0 8"), kDataLoss, "the value 8");
  EXPECT_ERROR(DecodeImage("P2 2 1x 7 0 1"), kDataLoss, "expected a number");
  EXPECT_ERROR(DecodeImage("P2 2 1 0 0 0"), kDataLoss, "largest value is 0");
}

TEST(Image, BmpInEveryForm) {
  const Tensor expected = Make<uint8_t>(
      {2, 3, 3},
      {255, 0, 0, 0, 0, 255, 255, 0, 0, 0, 0, 255, 0, 0, 255, 0, 0, 255});
  const std::string blue_red = "\xff\0\0\0\0\0\xff\0"s;
  for (const std::string& file : {
           Bmp(3, 2, 1, 0, blue_red, "\0\0\0\0\xa0\0\0\0"s),
           Bmp(3, -2, 4, 0, blue_red, "\x10\x10\0\0\0\0\0\0"s),
           Bmp(3, 2, 8, 1, blue_red, "\x03\0\0\0\0\x03\x01\0\x01\0\0\x01"s),
           Bmp(3, 2, 4, 2, blue_red, "\0\x02\0\x01\x03\x10\0\x01"s),
           Bmp(3, -2, 16, 0, "", "\0\x7c\x1f\0\0\x7c\0\0\x1f\0\x1f\0\x1f\0"s),
           Bmp(3, -2, 16, 3, "\0\xf8\0\0\xe0\x07\0\0\x1f\0\0\0"s,
               "\0\xf8\x1f\0\0\xf8\0\0\x1f\0\x1f\0\x1f\0"s),
       }) {
    EXPECT_TRUE(SameBits(Must(DecodeImage(file)), expected)) << Printable(file);
  }
  EXPECT_ERROR(DecodeImage(Bmp(3, 2, 8, 1, blue_red, "\x03\0\0\0"s)), kDataLoss,
               "cut off");
  EXPECT_ERROR(DecodeImage(Bmp(3, 2, 24, 4, "", "")), kDataLoss,
               "compression 4");
  EXPECT_ERROR(
      DecodeImage(Bmp(1, 1, 16, 3, "\x05\0\0\0\0\0\0\0\0\0\0\0"s, "....")),
      kDataLoss, "0x5 is no colour mask");
}

TEST(SoundJpeg, DecodesWhateverByteIsChanged) {
  for (const test::JpegSettings& settings :
       {test::JpegSettings{.across = 2, .down = 2},
        {.restart_interval = 1},
        {.progressive = true}}) {
    const std::string file = EncodeJpeg(Scene(17, 20), settings);
    EXPECT_EQ(internal::SoundJpegSpec(file),
              SampleSpec::Image(DType::kUInt8, 3, 17, 20));
    EXPECT_FALSE(internal::SoundJpegSpec(file.substr(0, file.size() - 1)));
    int sound = 0, failing = 0;
    for (size_t at = 0; at < file.size(); ++at) {
      std::string damaged = file;
      damaged[at] = at % 2 == 0 ? '\xff' : '\x13';
      const bool decodes = DecodeImage(damaged).ok(),
                 is_sound = internal::SoundJpegSpec(damaged).has_value();
      ASSERT_TRUE(decodes || !is_sound) << at;
      sound += is_sound;
      failing += !decodes;
    }
    EXPECT_GT(sound, 100);
    EXPECT_GT(failing, 20);
  }
}

}  // namespace
}  // namespace headrace
