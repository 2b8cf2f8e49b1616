#include "absl/log/absl_check.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/batch/sample_fields.h"
#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/codecs/image/png_writer.h"
#include "headrace/datasets/codecs/image/sound_jpeg.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/kernels/transpose/copy.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/images.h"

namespace headrace::fuzz {

namespace {

using test::Little;

std::string Bmp(int bits, int compression, const std::string& palette,
                const std::string& pixels) {
  return absl::StrCat("BM", Little(0, 8), Little(54 + palette.size(), 4),
                      Little(40, 4), Little(2, 4), Little(2, 4), Little(1, 2),
                      Little(bits, 2), Little(compression, 4), Little(0, 12),
                      Little(palette.size() / 4, 8), palette, pixels);
}

std::string Exif(int orientation) {
  return absl::StrCat("Exif", Little(0, 2), "II", Little(42, 2), Little(8, 4),
                      Little(1, 2), Little(0x112, 2), Little(3, 2),
                      Little(1, 4), Little(orientation, 8));
}

// 2 by 2 pixels of RGB.
std::string Tiff(int bits) {
  std::string file =
      absl::StrCat("II", Little(42, 2), Little(8, 4), Little(7, 2));
  for (const auto& [tag, value] : {std::pair(256, 2),
                                   {257, 2},
                                   {258, bits},
                                   {262, 2},
                                   {273, 98},
                                   {277, 3},
                                   {279, 12 * bits / 8}})
    absl::StrAppend(&file, Little(tag, 2), Little(3, 2), Little(1, 4),
                    Little(value, 4));
  return file + Little(0, 4) + std::string(12 * bits / 8, 'a');
}

void ReadAsMask(std::string_view input, int64_t max_pixels) {
  const FieldSourcePtr masks = MaskSource(*FilesInMemory({AsBytes(input)}),
                                          {.allow_lossy = true}, max_pixels)
                                   .value_or(nullptr);
  if (masks == nullptr) return;
  ReadAllOfField(**MakeFieldDataset({{"mask", masks}}), 0).IgnoreError();
}

// Only large images are shared out, so this shares a small one by force.
void CheckSharedRead(std::string_view input, int64_t max_pixels) {
  const ImageOptions options = {.exif_orientation = false,
                                .max_pixels = max_pixels};
  const EncodedImage image = *OpenImage(input, options);
  const int64_t height = image.spec.height(), width = image.spec.width();
  Scratch scratch;
  const auto bands =
      image.pixels->OpenBands({0, 0, height, width}, scratch).value_or(nullptr);
  if (bands == nullptr || !bands->can_share()) return;
  const int threads = NumThreads();
  ABSL_CHECK_OK(SetNumThreads(3));
  const internal::ThreadShare share(std::min<int64_t>(height, 3));
  ABSL_CHECK_OK(SetNumThreads(threads));
  bands->Prepare(share, share.Start(share.parts() - 1, height));
  std::string rgb(height * width * 3 + internal::BandSink::kSpareBytes, '\0');
  for (int64_t part = 0; part < share.parts(); ++part) {
    const int64_t first = share.Start(part, height),
                  count = share.Start(part + 1, height) - first;
    if (!bands->Read(first, count, *scratch.Allocate(bands->WorkBytes()),
                     {reinterpret_cast<uint8_t*>(&rgb[first * width * 3]),
                      count, [](int64_t) {}}))
      return;
  }
  ABSL_CHECK(rgb.starts_with(AsText(DecodeImage(input, options).value())));
}

}  // namespace

// A region must have the outcome and the bytes of the whole image, and a JPEG
// that is called sound must decode.
bool Run(std::string_view input) {
  const ImageOptions options = {.exif_orientation = true,
                                .max_pixels = 1 << 16};
  const absl::StatusOr<EncodedImage> image = OpenImage(input, options);
  if (!image.ok()) return false;
  ReadAsMask(input, options.max_pixels);
  CheckSharedRead(input, options.max_pixels);
  for (const Color color : {Color::kGray, Color::kRgba, Color::kUnchanged})
    DecodeImage(input, {.exif_orientation = true,
                        .max_pixels = options.max_pixels,
                        .color = color})
        .IgnoreError();
  const absl::StatusOr<Tensor> whole = DecodeImage(input, options);
  ABSL_CHECK(whole.ok() || !internal::SoundJpegSpec(input));
  const int64_t height = image->spec.height(), width = image->spec.width();
  // The second takes the entry points that the first leaves.
  internal::EntryPointStore store(1, 1 << 10);
  for (const Region& region :
       {Region{height / 3, width / 2, (height + 2) / 3, (width + 3) / 4},
        Region{height / 2, width / 3, 1, 1}}) {
    Scratch scratch;
    const absl::StatusOr<SampleView> part =
        internal::OpenImage(input, options, "", &store, 0)
            ->pixels->Decode(region, scratch);
    ABSL_CHECK_EQ(part.ok(), whole.ok());
    if (!whole.ok()) return false;

    const Tensor chw = whole->View({3, height, width}, {1, 3 * width, 3});
    const Tensor expected =
        *Contiguous(chw.Slice(1, region.top, region.height)
                        .Slice(2, region.left, region.width));
    ABSL_CHECK(AsText(*Contiguous(part->AsTensor())) == AsText(expected));
  }
  return true;
}

std::vector<std::string> Seeds() {
  const Tensor scene = test::Scene(34, 50), small = test::Scene(3, 4);
  return {
      test::EncodeJpeg(
          scene, {.quality = 20, .across = 2, .down = 2, .app1 = Exif(6)}),
      test::EncodeJpeg(
          scene,
          {.quality = 20, .restart_interval = 2, .optimise_codes = true}),
      test::EncodeJpeg(
          scene,
          {.quality = 20, .across = 2, .down = 2, .restart_interval = 1}),
      test::EncodeJpeg(scene, {.quality = 20, .across = 2}),
      test::EncodeJpeg(test::Scene(96, 128), {.quality = 10}),
      test::EncodeJpeg(test::Scene(9, 9, 4), {.progressive = true}),
      test::EncodeJpeg(
          scene, {.quality = 60, .across = 2, .down = 2, .progressive = true}),
      *EncodePng(small),
      test::EncodePpm(small),
      Tiff(8),
      Tiff(16),
      absl::StrCat("GIF89a", Little(0x10001, 4), Little(0x80, 3), "abcdef,",
                   Little(0, 4), Little(0x10001, 5), "\2\2\x44\1", Little(0, 1),
                   ";"),
      "P2\n# grey\n2 1 999\n0 999\n",
      "P4 3 1 \xa0",
      Bmp(24, 0, "", "abcdef..ghijkl.."),
      Bmp(1, 0, "abc.def.", "\x80...\x40..."),
      Bmp(8, 1, "abc.def.", {"\2\1\0\0\2\0\0\1", 8})};
}

}  // namespace headrace::fuzz
