// Any other format, through a decoder that the program has registered.

#include <memory>
#include <optional>
#include <string_view>

#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/external_decoder.h"

namespace headrace::internal {
namespace {

class ExternalImage final : public ImageDecoder {
 public:
  ExternalImage(std::string_view file, const ExternalDecoder& decoder,
                const ExternalDecoder::Header& header)
      : file_(file), decoder_(decoder), header_(header) {
    height_ = header.stored.height();
    width_ = header.stored.width();
  }

  int Orientation() const override {
    return header_.orientation <= 8 ? header_.orientation : 1;
  }
  SampleSpec StoredSpec() const override { return header_.stored; }
  std::optional<bool> has_alpha() const override { return header_.has_alpha; }
  bool is_lossy() const override { return header_.is_lossy; }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& /*scratch*/) override {
    ABSL_ASSIGN_OR_RETURN(const SampleView whole,
                          Call(Bands::kRgb, BytesOf(3)));
    return whole.Cropped(region);
  }
  absl::StatusOr<SampleView> DecodeRgba(Scratch& /*scratch*/) override {
    return Call(Bands::kRgba, BytesOf(4));
  }
  absl::StatusOr<SampleView> DecodeStored(Scratch& /*scratch*/) override {
    return Call(Bands::kStored, header_.stored);
  }

 private:
  using Bands = ExternalDecoder::Bands;

  absl::StatusOr<SampleView> Call(Bands bands, const SampleSpec& spec) {
    ABSL_ASSIGN_OR_RETURN(pixels_, decoder_.decode(file_, bands));
    const Shape shape = {height_, width_, spec.channels()};
    if (pixels_.dtype() != spec.dtype || pixels_.shape() != shape) {
      return DataLoss("the decoder ", Quoted(decoder_.name), " gave ",
                      Describe(pixels_), ", but its header means ",
                      Describe(spec.dtype, shape));
    }
    const Strides& strides = pixels_.strides();
    return SampleView{
        spec, pixels_.data(), {strides[2], strides[0], strides[1]}};
  }

  const std::string_view file_;
  const ExternalDecoder& decoder_;
  const ExternalDecoder::Header header_;
  Tensor pixels_;
};

}  // namespace

DecoderOr OpenExternal(std::string_view file) {
  for (const ExternalDecoder* decoder : ExternalDecoders()) {
    ABSL_ASSIGN_OR_RETURN(const std::optional<ExternalDecoder::Header> header,
                          decoder->read_header(file));
    if (!header) continue;
    if (header->stored.rank != 3 || header->stored.channels() < 1)
      return DataLoss("the decoder ", Quoted(decoder->name), " gave no bands");
    return std::make_unique<ExternalImage>(file, *decoder, *header);
  }
  return nullptr;
}

}  // namespace headrace::internal
