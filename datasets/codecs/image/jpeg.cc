// JPEG, through libjpeg-turbo with the settings that Pillow uses. The commonest
// kinds have faster paths to the same bytes.

#include <algorithm>
#include <atomic>
#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

// These need <cstdio>, and each other in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/fast_jpeg/baseline.h"
#include "headrace/datasets/codecs/image/fast_jpeg/progressive.h"
#include "headrace/datasets/codecs/image/fast_jpeg/scans.h"
#include "headrace/datasets/codecs/image/jpeg_markers.h"
#include "headrace/datasets/codecs/image/orientation.h"
#include "headrace/datasets/codecs/image/sound_jpeg.h"

namespace headrace::internal {
namespace {

constexpr std::string_view kFormat = "JPEG";

// Each scan of a progressive file is a pass over the image, so a small file
// with very many can take hours. Encoders write about ten.
constexpr int kMaxScans = 1000;

// Converts in place. Like Pillow, it assumes that the CMYK values are inverted,
// as Adobe stores them.
void CmykToRgb(uint8_t* row, int64_t width) {
  for (int64_t x = 0; x < width; ++x) {
    const int white = row[4 * x + 3];
    for (int c = 0; c < 3; ++c)
      row[3 * x + c] = UnderInk(255 - row[4 * x + c], white);
  }
}

void GreyToRgb(uint8_t* row, int64_t width) {
  for (int64_t x = width; x-- > 0;)
    row[3 * x] = row[3 * x + 1] = row[3 * x + 2] = row[x];
}

// The whole region as packed RGB, or null if the data is unusual.
absl::StatusOr<uint8_t*> ReadAll(Bands& bands, const Region& region,
                                 Scratch& scratch) {
  const ThreadShare share(
      bands.can_share() ? PartsFor(region.height, region.width) : 1);
  const int64_t row_bytes = 3 * region.width, work_bytes = bands.WorkBytes();
  ABSL_ASSIGN_OR_RETURN(std::byte* const work,
                        scratch.Allocate(share.parts() * work_bytes));
  ABSL_ASSIGN_OR_RETURN(uint8_t* const rgb,
                        AllocatePixels(scratch, region.height * row_bytes +
                                                    BandSink::kSpareBytes));
  if (share.parts() > 1)
    bands.Prepare(share, share.Start(share.parts() - 1, region.height));
  std::atomic<bool> is_usual = true;
  share.Run([&](int64_t part) {
    const int64_t first = share.Start(part, region.height),
                  count = share.Start(part + 1, region.height) - first;
    if (!bands.Read(first, count, work + part * work_bytes,
                    {rgb + first * row_bytes, count, [](int64_t) {}}))
      is_usual = false;
  });
  return is_usual ? rgb : nullptr;
}

class JpegDecoder final : public ImageDecoder {
 public:
  explicit JpegDecoder(std::string_view file) : file_(file) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = Abandon;
    errors_.emit_message = [](j_common_ptr, int) {};
    progress_.progress_monitor = [](j_common_ptr info) {
      if (static_cast<JpegDecoder*>(info->client_data)
              ->info_.input_scan_number > kMaxScans)
        Abandon(info);
    };
    // The whole file is in the buffer from the start. If it runs out, libjpeg
    // suspends: the call returns without a result.
    source_ = {
        .next_input_byte = reinterpret_cast<const JOCTET*>(file.data()),
        .bytes_in_buffer = file.size(),
        .init_source = [](j_decompress_ptr) {},
        .fill_input_buffer = [](j_decompress_ptr) -> boolean { return FALSE; },
        .skip_input_data =
            [](j_decompress_ptr info, auto count) {
              const size_t skipped = std::min<size_t>(
                  std::max<int64_t>(count, 0), info->src->bytes_in_buffer);
              info->src->next_input_byte += skipped;
              info->src->bytes_in_buffer -= skipped;
            },
        .resync_to_restart = jpeg_resync_to_restart,
        .term_source = [](j_decompress_ptr) {},
    };
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() override { jpeg_destroy_decompress(&info_); }

  absl::Status ReadHeader() {
    ABSL_RETURN_IF_ERROR(Call([this] {
      jpeg_create_decompress(&info_);
      info_.src = &source_;
      info_.progress = &progress_;
      return jpeg_read_header(&info_, TRUE) == JPEG_HEADER_OK;
    }));
    if (info_.data_precision != 8)
      return NotRead("a ", info_.data_precision, "-bit JPEG");
    if (info_.num_components == 2 || info_.num_components > 4)
      return Corrupt(kFormat, "it has ", info_.num_components, " channels");
    height_ = info_.image_height;
    width_ = info_.image_width;
    return absl::OkStatus();
  }

  int Orientation() const override {
    return ParseOrientation(FindApp1(file_, "Exif"),
                            FindApp1(file_, "http://ns.adobe.com/xap/1.0/"));
  }

  std::optional<bool> has_alpha() const override { return false; }
  bool is_lossy() const override { return !is_lossless(); }

  // A block takes at least one bit of Huffman code. Only a blank image comes
  // near the bound for arithmetic codes.
  int64_t LeastBytes() const override {
    return std::ssize(file_) - static_cast<int64_t>(source_.bytes_in_buffer) +
           height_ * width_ / (info_.arith_code ? 1 << 16 : 8 * DCTSIZE2);
  }

  int TorchvisionOrientation() const override {
    return ParseOrientation(FindApp1(file_, "Exif"), "");
  }

  void UseEntryPoints(EntryPointStore& store, int64_t index) override {
    entry_points_ = {&store, index, file_};
  }

  void Reduce(int64_t side) override {
    if (is_lossless()) return;
    int scale = 8;
    while (scale > 1 && std::min(height_, width_) / side < scale) scale /= 2;
    info_.scale_num = 1;
    info_.scale_denom = scale;
    height_ = (height_ + scale - 1) / scale;
    width_ = (width_ + scale - 1) / scale;
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    // Bands that were opened before have failed, or this would not be called.
    if (!has_opened_bands_) {
      ABSL_ASSIGN_OR_RETURN(const auto bands, OpenBands(region, scratch));
      if (bands != nullptr) {
        ABSL_ASSIGN_OR_RETURN(const uint8_t* const rgb,
                              ReadAll(*bands, region, scratch));
        if (rgb != nullptr)
          return RgbView(rgb, 3 * region.width,
                         {0, 0, region.height, region.width});
      }
    }

    const std::string_view scan = unread();
    ABSL_RETURN_IF_ERROR(
        Call([this] { return jpeg_start_decompress(&info_); }));
    if (info_.output_height != height_ || info_.output_width != width_)
      return Corrupt(kFormat, "its size is inconsistent");

    // A file of several scans has been read to its end by now.
    const bool cannot_fail =
        jpeg_input_complete(&info_) || IsLastAndWhole(scan);
    const bool in_part = cannot_fail && !is_lossless() && !smooths_blocks();
    Region part = {0, 0, height_, width_};
    if (in_part) {
      ABSL_RETURN_IF_ERROR(Call([&] { return SkipTo(region, part); }));
    }

    const int64_t row_stride =
        part.width * std::max(3, info_.output_components);
    ABSL_ASSIGN_OR_RETURN(uint8_t* pixels,
                          AllocatePixels(scratch, part.height * row_stride));
    ABSL_RETURN_IF_ERROR(Call([&] {
      for (int64_t y = 0; y < part.height; ++y) {
        uint8_t* row = pixels + y * row_stride;
        if (jpeg_read_scanlines(&info_, &row, 1) != 1) return false;
        if (info_.output_components == 1) GreyToRgb(row, part.width);
        if (info_.output_components == 4 && !keeps_inks_)
          CmykToRgb(row, part.width);
      }
      // Read to the end, because corrupt segments may follow the pixels. As in
      // Pillow, it is no error if only the end marker is missing.
      if (!cannot_fail) jpeg_finish_decompress(&info_);
      return true;
    }));
    return RgbView(pixels, row_stride,
                   {region.top - part.top, region.left - part.left,
                    region.height, region.width});
  }

  absl::StatusOr<std::unique_ptr<Bands>> OpenBands(const Region& region,
                                                   Scratch& scratch) override {
    has_opened_bands_ = true;
    const std::optional<JpegFrame> jpeg = Frame();
    if (!jpeg) return nullptr;
    if (info_.progressive_mode) {
      if (info_.restart_interval != 0) return nullptr;
      return OpenProgressive(*jpeg, file_, region, scratch);
    }
    const std::optional<BaselineScan> scan = OnlyScan(unread());
    if (!scan) return nullptr;
    return OpenBaseline(*jpeg, *scan, region, entry_points_, scratch);
  }

  SampleSpec StoredSpec() const override {
    return BytesOf(info_.num_components);
  }

  absl::StatusOr<SampleView> DecodeStored(Scratch& scratch) override {
    keeps_inks_ = info_.num_components == 4;
    ABSL_ASSIGN_OR_RETURN(SampleView view,
                          Decode({0, 0, height_, width_}, scratch));
    view.spec = StoredSpec();
    if (!keeps_inks_) return view;
    // The file has each ink inverted.
    ABSL_ASSIGN_OR_RETURN(std::byte* const inks,
                          scratch.Allocate(view.spec.byte_size()));
    std::transform(view.data, view.data + view.spec.byte_size(), inks,
                   std::bit_not<>());
    return Packed(view.spec, inks);
  }

  bool IsSound() {
    const std::optional<JpegFrame> jpeg = Frame();
    if (!jpeg || LeastBytes() > std::ssize(file_)) return false;
    if (info_.progressive_mode)
      return info_.restart_interval == 0 && FindScans(*jpeg, file_);
    const std::string_view data = unread();
    const std::optional<BaselineScan> scan = OnlyScan(data);
    return scan && scan->HasSoundCodes(jpeg->channel_count) &&
           IsLastAndWhole(data);
  }

 private:
  [[noreturn]] static void Abandon(j_common_ptr info) {
    std::longjmp(static_cast<JpegDecoder*>(info->client_data)->on_error_, 1);
  }

  // Runs `calls`, which uses libjpeg and returns false if the data ran out. An
  // error longjmps out of `calls`, so it must hold nothing with a destructor.
  template <class Calls>
  absl::Status Call(const Calls& calls) {
    if (setjmp(on_error_) != 0) return LastError();
    return calls() ? absl::OkStatus() : CutOff(kFormat);
  }

  absl::Status LastError() {
    if (info_.input_scan_number > kMaxScans)
      return Corrupt(kFormat, "it has more than ", kMaxScans, " scans");
    if (errors_.msg_code == JERR_CANT_SUSPEND) return CutOff(kFormat);
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message);
    if (errors_.msg_code == JERR_OUT_OF_MEMORY)
      return absl::ResourceExhaustedError(message);
    return Corrupt(kFormat, message);
  }

  // A lossless file has samples in place of blocks, and can be neither scaled
  // nor cropped.
  bool is_lossless() const {
#if JPEG_LIB_VERSION >= 70
    return info_.min_DCT_h_scaled_size == 1 && info_.scale_denom == 1;
#else
    return info_.min_DCT_scaled_size == 1 && info_.scale_denom == 1;
#endif
  }

  // Where a progressive file leaves out low frequencies, libjpeg guesses them
  // from the blocks around, and a crop would change the guess.
  bool smooths_blocks() const {
    constexpr int kGuessed = 10;
    for (int c = 0; info_.coef_bits != nullptr && c < info_.num_components;
         ++c) {
      if (std::any_of(info_.coef_bits[c], info_.coef_bits[c] + kGuessed,
                      [](int missing) { return missing != 0; }))
        return true;
    }
    return false;
  }

  // If a fast path can take it.
  std::optional<JpegFrame> Frame() const {
    const bool grey = info_.jpeg_color_space == JCS_GRAYSCALE;
    JpegFrame jpeg = {
        .block_size = DCTSIZE / static_cast<int>(info_.scale_denom),
        .height = height_,
        .width = width_,
        .channel_count = info_.num_components,
        .across = grey ? 1 : info_.max_h_samp_factor,
        .down = grey ? 1 : info_.max_v_samp_factor};
    // libjpeg upsamples a very narrow image with a different filter.
    if (info_.arith_code || is_lossless() ||
        (!grey && info_.jpeg_color_space != JCS_YCbCr) || jpeg.across > 2 ||
        jpeg.down > jpeg.across || (jpeg.across == 2 && width_ <= 4))
      return std::nullopt;
    for (int c = 0; c < jpeg.channel_count; ++c) {
      const jpeg_component_info& channel = info_.comp_info[c];
      const JQUANT_TBL* steps = channel.quant_tbl_no < NUM_QUANT_TBLS
                                    ? info_.quant_tbl_ptrs[channel.quant_tbl_no]
                                    : nullptr;
      if (steps == nullptr ||
          (c > 0 && channel.h_samp_factor * channel.v_samp_factor != 1))
        return std::nullopt;
      jpeg.ids[c] = channel.component_id;
      jpeg.steps[c] = steps->quantval;
    }
    return jpeg;
  }

  // The scan of a file that has just one, with its channels in order.
  std::optional<BaselineScan> OnlyScan(std::string_view data) {
    if (jpeg_has_multiple_scans(&info_)) return std::nullopt;
    const auto codes = [](JHUFF_TBL* const* tables, int which) {
      const JHUFF_TBL* table = which < NUM_HUFF_TBLS ? tables[which] : nullptr;
      return table != nullptr ? HuffmanCodes{table->bits + 1, table->huffval}
                              : HuffmanCodes{};
    };
    BaselineScan scan = {.restart_interval = info_.restart_interval,
                         .data = data};
    for (int c = 0; c < info_.num_components; ++c) {
      const jpeg_component_info& channel = info_.comp_info[c];
      if (info_.cur_comp_info[c] != &channel) return std::nullopt;
      scan.dc[c] = codes(info_.dc_huff_tbl_ptrs, channel.dc_tbl_no);
      scan.ac[c] = codes(info_.ac_huff_tbl_ptrs, channel.ac_tbl_no);
    }
    return scan;
  }

  std::string_view unread() const {
    return file_.substr(file_.size() - source_.bytes_in_buffer);
  }

  // Narrows `part`, the pixels to read, to little more than `region`.
  bool SkipTo(const Region& region, Region& part) {
    // Keep a margin: upsampled chroma is wrong next to the edge of a crop, and
    // libjpeg uses a different filter on a very narrow strip.
    const int64_t margin = 3 * int64_t{info_.max_h_samp_factor};
    const int64_t first = std::max<int64_t>(region.left - margin, 0);
    auto left = static_cast<JDIMENSION>(first);
    auto width = static_cast<JDIMENSION>(
        std::min(region.left + region.width + margin, width_) - first);
    jpeg_crop_scanline(&info_, &left, &width);
    part = {region.top, left, region.height, width};
    return jpeg_skip_scanlines(&info_, region.top) == region.top;
  }

  std::string_view file_;
  jpeg_decompress_struct info_ = {};
  jpeg_error_mgr errors_ = {};
  jpeg_progress_mgr progress_ = {};
  jpeg_source_mgr source_ = {};
  std::jmp_buf on_error_;
  bool keeps_inks_ = false;
  EntryPointSlot entry_points_;
  bool has_opened_bands_ = false;
};

}  // namespace

DecoderOr OpenJpeg(std::string_view file) { return OpenAs<JpegDecoder>(file); }

std::optional<SampleSpec> SoundJpegSpec(std::string_view file) {
  JpegDecoder decoder(file);
  if (!decoder.ReadHeader().ok() || !decoder.IsSound()) return std::nullopt;
  return decoder.StoredSpec();
}

}  // namespace headrace::internal
