#include "headrace/datasets/transforms/canvas/plane.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "absl/cleanup/cleanup.h"
#include "headrace/core/stopwatch.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/transforms/canvas/resizing.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/fused/fused_pass.h"
#include "headrace/kernels/resize/plan.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace::internal {
namespace {

// Keeps sums and products of sizes far from overflow.
constexpr int64_t kLongestSide = int64_t{1} << 31;

absl::Status CheckFill(absl::Span<const double> fill, int64_t channels) {
  if (fill.size() == 1 || std::ssize(fill) == channels) return absl::OkStatus();
  return InvalidArgument("fill has ", fill.size(), " values for ", channels,
                         " channels");
}

// One element of `dtype` per channel.
absl::Status ConvertFill(absl::Span<const double> fill, DType dtype,
                         int64_t channels, std::vector<std::byte>& out) {
  out.resize(channels * SizeOf(dtype));
  for (int64_t channel = 0; channel < channels; ++channel) {
    const double value = fill[fill.size() == 1 ? 0 : channel];
    std::byte* element = out.data() + channel * SizeOf(dtype);
    CastElements(DType::kFloat64, reinterpret_cast<const std::byte*>(&value),
                 dtype, element, 1);
    if (IsFloat(dtype)) continue;
    double stored = 0;
    CastElements(dtype, element, DType::kFloat64,
                 reinterpret_cast<std::byte*>(&stored), 1);
    if (stored != std::trunc(value))
      return InvalidArgument("fill ", value, " does not fit ", NameOf(dtype));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Plane::Start(const Source& source) {
  const SampleView& view = source.view;
  deferred_ = source.deferred;
  transposes_deferred_ = false;
  scratch_ = source.scratch;
  loaded_ = view_ = view;
  output_dtype_ = source.output_dtype;
  output_is_default_ = source.output_is_default;
  requested_.reset();
  before_resize_.reset();
  has_pixels_ = source.has_pixels;
  if (absl::Status status = Adopt(); !status.ok()) return status;
  has_alpha_ = source.has_alpha;
  channels_last_ = false;
  only_recorded_ = view_.data != nullptr && view_.data == loaded_.data;
  return absl::OkStatus();
}

void Plane::KeepAsStored() {
  KeepWork();
  if (keeps_work_ && loaded_.is_contiguous())
    bytes_to_copy_ = spec_.byte_size();
}

// Makes `view_` the source, as an image whatever its rank, with no
// work pending.
absl::Status Plane::Adopt() {
  spec_ = view_.spec;
  is_image_ = spec_.rank == 2 || spec_.rank == 3;
  if (spec_.rank == 2) {
    view_ = {SampleSpec::Image(spec_.dtype, 1, spec_.dims[0], spec_.dims[1]),
             view_.data,
             {0, view_.strides[0], view_.strides[1]}};
  } else if (!is_image_) {
    if (has_pixels_ && !view_.is_contiguous()) {
      ABSL_ASSIGN_OR_RETURN(std::byte * copy,
                            scratch().Allocate(spec_.byte_size()));
      CopyToRowMajor(view_.AsTensor(), copy);
      view_.data = copy;
    }
    view_ = SampleView::RowMajor(
        SampleSpec::Image(spec_.dtype, 1, 1, spec_.size()), view_.data);
  }
  if (view_.spec.channels() != channels()) has_alpha_.reset();
  source_ = view_.spec;
  region_ = {0, 0, source_.height(), source_.width()};
  window_ = {.height = source_.height(), .width = source_.width()};
  flip_columns_ = flip_rows_ = padded_ = false;
  only_recorded_ = keeps_work_ = false;
  bytes_to_copy_ = 0;
  kernel_ = nullptr;
  resize_.reset();
  changes_.clear();
  values_.in = values_.out = spec_.dtype;
  values_.computes = false;
  values_.multiplier = values_.divisor = 1;
  values_.mean.clear();
  values_.std.clear();
  return absl::OkStatus();
}

absl::Status Plane::NotAnImage() const {
  return InvalidArgument("needs an image, but the sample has shape ",
                         FormatShape(spec_.shape()));
}

// What a step has `stated` wins over what the source says. Shapes do not depend
// on it, so without pixels it need not be known.
std::optional<bool> Plane::AlphaOr(std::optional<bool> stated) const {
  if (stated) return stated;
  const bool can_weigh = has_pixels_ && spec_.dtype == DType::kUInt8 &&
                         (channels() == 2 || channels() == 4);
  return can_weigh ? has_alpha_ : false;
}

absl::Status Plane::SetSize(int64_t height, int64_t width) {
  int64_t bytes = 0;
  if (height > kLongestSide || width > kLongestSide ||
      __builtin_mul_overflow(height * width,
                             channels() * SizeOf(DType::kComplex128), &bytes)) {
    return InvalidArgument("an image of ", height, " by ", width,
                           " is too large");
  }
  window_.height = spec_.dims[spec_.rank - 2] = height;
  window_.width = spec_.dims[spec_.rank - 1] = width;
  return absl::OkStatus();
}

absl::Status Plane::Crop(const Region& region,
                         absl::Span<const double> outside) {
  if (!is_image_) return NotAnImage();
  for (const int64_t value :
       {region.top, region.left, region.height, region.width}) {
    if (value < -kLongestSide || value > kLongestSide)
      return InvalidArgument(value, " is too large for an image");
  }
  if (region.height < 1 || region.width < 1) {
    return InvalidArgument("a size of ", region.height, " by ", region.width,
                           " leaves nothing");
  }
  const Margins beyond = {
      std::max<int64_t>(-region.left, 0), std::max<int64_t>(-region.top, 0),
      std::max<int64_t>(region.left + region.width - width(), 0),
      std::max<int64_t>(region.top + region.height - height(), 0)};
  if (beyond.left + beyond.top + beyond.right + beyond.bottom != 0) {
    ABSL_RETURN_IF_ERROR(Pad(beyond, Border::kConstant, outside));
  }
  window_.top += region.top + beyond.top;
  window_.left += region.left + beyond.left;
  ABSL_RETURN_IF_ERROR(SetSize(region.height, region.width));

  // A window inside the region becomes the region, so that less is decoded.
  const int64_t below = region_.height - window_.top - window_.height;
  const int64_t right = region_.width - window_.left - window_.width;
  padded_ = std::min({window_.top, window_.left, below, right}) < 0;
  if (!padded_) {
    region_ = {region_.top + (flip_rows_ ? below : window_.top),
               region_.left + (flip_columns_ ? right : window_.left),
               window_.height, window_.width};
    window_.top = window_.left = 0;
  }
  return absl::OkStatus();
}

absl::Status Plane::Pad(const Margins& margins, Border border,
                        absl::Span<const double> fill) {
  if (!is_image_) return NotAnImage();
  const auto [least, most] =
      std::minmax({margins.left, margins.top, margins.right, margins.bottom});
  if (least < 0 || most > kLongestSide)
    return InvalidArgument("padding of ", least < 0 ? least : most,
                           " is out of range");
  const bool constant = border == Border::kConstant;
  if (constant) ABSL_RETURN_IF_ERROR(CheckFill(fill, channels()));
  if (most == 0) return absl::OkStatus();
  if (!constant && height() * width() == 0)
    return InvalidArgument("an empty image has no ", NameOf(border),
                           " padding");
  // A constant fill is in terms of the mapped values, not the stored ones, so a
  // pending value map must be applied first.
  if (padded_ || (constant && !values_.is_identity()))
    ABSL_RETURN_IF_ERROR(Flush());

  window_.fill = nullptr;
  if (constant && std::ranges::any_of(fill, [](double value) {
        return value != 0 || std::signbit(value);
      })) {
    ABSL_RETURN_IF_ERROR(ConvertFill(fill, spec_.dtype, channels(), fill_));
    window_.fill = fill_.data();
  }
  padded_ = true;
  window_.border = border;
  window_.top = -margins.top;
  window_.left = -margins.left;
  return SetSize(height() + margins.top + margins.bottom,
                 width() + margins.left + margins.right);
}

absl::Status Plane::FlipHorizontally() {
  if (!is_image_) return NotAnImage();
  flip_columns_ = !flip_columns_;
  window_.left = region_.width - window_.left - window_.width;
  return absl::OkStatus();
}

absl::Status Plane::FlipVertically() {
  if (!is_image_) return NotAnImage();
  flip_rows_ = !flip_rows_;
  window_.top = region_.height - window_.top - window_.height;
  return absl::OkStatus();
}

absl::Status Plane::Transpose() {
  if (deferred_ == nullptr || resize_ || padded_) {
    ABSL_ASSIGN_OR_RETURN(SampleView view, Pixels());
    const int columns = view.spec.rank - 1;
    std::swap(view.spec.dims[columns - 1], view.spec.dims[columns]);
    std::swap(view.strides[columns - 1], view.strides[columns]);
    return Replace(view);
  }
  transposes_deferred_ = !transposes_deferred_;
  std::swap(source_.dims[1], source_.dims[2]);
  view_.spec = source_;
  region_ = {region_.left, region_.top, region_.width, region_.height};
  std::swap(flip_rows_, flip_columns_);
  return SetSize(width(), height());
}

absl::Status Plane::Recolor(ColorChange change) {
  if (!is_image_ || spec_.dtype != DType::kUInt8 ||
      (channels() != 1 && channels() != 3))
    return InvalidArgument("needs a uint8 image of 1 or 3 channels");
  if (padded_ || !values_.is_identity()) ABSL_RETURN_IF_ERROR(Flush());
  only_recorded_ = false;
  if (has_pixels_ && spec_.size() > 0) changes_.push_back(std::move(change));
  return absl::OkStatus();
}

absl::Status Plane::Resize(int64_t height, int64_t width, ResizeFilter filter) {
  if (!is_image_) return NotAnImage();
  if (!filter.is_torch()) filter.alpha = AlphaOr(filter.alpha);
  const ResizePlan plan = {
      channels(), ResizeAxis::Whole(window_.height, height),
      ResizeAxis::Whole(window_.width, width), filter, spec_.dtype};
  ABSL_RETURN_IF_ERROR(plan.Check());
  return RecordResize(height, width, filter, /*is_mask=*/false);
}

absl::Status Plane::ResizeMask(int64_t height, int64_t width,
                               const ResizeFilter& filter) {
  const Interpolation nearest =
      filter.is_nearest() ? filter.interpolation : Interpolation::kNearest;
  return RecordResize(height, width,
                      {nearest, /*alpha=*/false, filter.arithmetic},
                      /*is_mask=*/true);
}

absl::Status Plane::RecordResize(int64_t height, int64_t width,
                                 const ResizeFilter& filter, bool is_mask) {
  before_resize_ = original_size();
  if (height == window_.height && width == window_.width)
    return absl::OkStatus();
  // A large image of bytes that stand for floats stays bytes, in a quarter of
  // the memory. A small one is converted faster as a whole.
  constexpr int64_t kLargePixels = 1 << 20;
  const float* levels = nullptr;
  if (has_pixels_ && !padded_ && !is_mask && values_.in == DType::kUInt8 &&
      values_.out == DType::kFloat32 &&
      window_.height * window_.width > kLargePixels) {
    ABSL_ASSIGN_OR_RETURN(levels, Levels());
  } else if (padded_ || !values_.is_identity()) {
    ABSL_RETURN_IF_ERROR(Flush());
  }
  if (resize_ || !changes_.empty())
    ABSL_RETURN_IF_ERROR(SourceImage().status());

  const PendingResize resize = {view_,  region_, flip_columns_, flip_rows_,
                                filter, is_mask, levels};
  ABSL_RETURN_IF_ERROR(SetSize(height, width));
  view_ = {spec_};
  ABSL_RETURN_IF_ERROR(Adopt());
  if (has_pixels_) resize_ = resize;
  return absl::OkStatus();
}

// What the pending map makes of each byte, in each channel.
absl::StatusOr<const float*> Plane::Levels() {
  std::array<uint8_t, 256> ramp;
  std::iota(ramp.begin(), ramp.end(), 0);
  ABSL_ASSIGN_OR_RETURN(std::byte* const levels,
                        scratch().Allocate(channels() * 256 * sizeof(float)));
  RunFusedPass({reinterpret_cast<std::byte*>(ramp.data()), 1, channels(), 1,
                256, 0, 256, 1},
               {.height = 1, .width = 256}, FindKernel(), {.data = levels});
  return reinterpret_cast<const float*>(levels);
}

// Computes only `region_` of the resized image, from the smallest part of the
// input that this needs.
absl::Status Plane::RunResize() {
  PendingResize input = *std::exchange(resize_, std::nullopt);
  const Region& whole = input.region;
  const int size = SizeOf(source_.dtype);
  const ResizePlan plan = {
      input.is_mask ? size : channels(),
      {whole.height, source_.height(), {region_.top, region_.height}},
      {whole.width, source_.width(), {region_.left, region_.width}},
      input.filter,
      input.is_mask ? DType::kUInt8 : source_.dtype,
      input.levels};
  const SampleSpec made = SampleSpec::Image(source_.dtype, channels(),
                                            region_.height, region_.width);

  // Make the resize's input the source for a moment, so that just that part
  // is decoded.
  const Interval rows = plan.SourceRows(), columns = plan.SourceColumns();
  view_ = input.view;
  source_ = view_.spec;
  region_ = {
      whole.top + (input.flip_rows ? whole.height - rows.first - rows.count
                                   : rows.first),
      whole.left + (input.flip_columns
                        ? whole.width - columns.first - columns.count
                        : columns.first),
      rows.count, columns.count};
  std::swap(flip_columns_, input.flip_columns);
  std::swap(flip_rows_, input.flip_rows);
  ABSL_ASSIGN_OR_RETURN(std::byte * out, scratch().Allocate(made.byte_size()));
  bool is_done = false;
  if (deferred_ != nullptr && !input.is_mask && plan.TakesBands()) {
    ABSL_ASSIGN_OR_RETURN(is_done, ResizeWhileDecoding(plan, out));
  }
  if (!is_done) {
    ABSL_ASSIGN_OR_RETURN(const StridedImage image, DecodedImage());
    ABSL_RETURN_IF_ERROR((input.is_mask ? ResizeElements : ResizePixels)(
        plan, image, scratch(), out));
  }
  flip_columns_ = input.flip_columns;
  flip_rows_ = input.flip_rows;
  SetSource(made, out);
  return absl::OkStatus();
}

// Gives false if the image has to be decoded first.
absl::StatusOr<bool> Plane::ResizeWhileDecoding(const ResizePlan& plan,
                                                std::byte* out) {
  const Stopwatch stopwatch;
  const absl::Cleanup count = [&] { decode_seconds_ += stopwatch.Seconds(); };
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Bands> bands,
                        deferred_->OpenBands(DeferredRegion(), scratch()));
  if (bands == nullptr) return false;
  Bands::Turn turn = bands->turn;
  turn.transposed ^= transposes_deferred_;
  turn.rows_reversed ^= turn.transposed ? flip_columns_ : flip_rows_;
  turn.columns_reversed ^= turn.transposed ? flip_rows_ : flip_columns_;
  ABSL_ASSIGN_OR_RETURN(const bool is_done,
                        ResizeBands(plan, *bands, turn, scratch(), out));
  if (is_done) deferred_ = nullptr;
  return is_done;
}

void Plane::SetSource(const SampleSpec& spec, const std::byte* planes) {
  source_ = spec;
  view_ = SampleView::RowMajor(spec, planes);
  region_ = {0, 0, spec.height(), spec.width()};
}

absl::Status Plane::Warp(WarpPlan plan, absl::Span<const double> fill) {
  if (!is_image_) return NotAnImage();
  plan.alpha = AlphaOr(plan.alpha);
  const DType dtype = spec_.dtype;
  if (dtype != DType::kUInt8 && dtype != DType::kUInt16 &&
      dtype != DType::kFloat32 && plan.interpolation != Interpolation::kNearest)
    return InvalidArgument(NameOf(plan.interpolation),
                           " needs a uint8, uint16 or float32 image, not ",
                           NameOf(dtype));
  ABSL_RETURN_IF_ERROR(plan.Check({.element_size = SizeOf(dtype),
                                   .channels = channels(),
                                   .height = height(),
                                   .width = width()}));
  ABSL_RETURN_IF_ERROR(CheckFill(fill, channels()));

  // A shift by whole pixels blends nothing, so it can join the pending work.
  const auto [a, b, left, c, d, top, e, f] = plan.matrix;
  if (a == 1 && d == 1 && b == 0 && c == 0 && e == 0 && f == 0 &&
      left == std::trunc(left) && top == std::trunc(top) &&
      std::abs(left) + std::abs(top) < 1e6 && channels() % 2 == 1) {
    return Crop({static_cast<int64_t>(top), static_cast<int64_t>(left),
                 plan.height, plan.width},
                fill);
  }

  if (padded_ || !values_.is_identity()) ABSL_RETURN_IF_ERROR(Flush());
  ABSL_RETURN_IF_ERROR(ConvertFill(fill, spec_.dtype, channels(), fill_));
  SampleSpec result = spec_;
  result.dims[result.rank - 2] = plan.height;
  result.dims[result.rank - 1] = plan.width;
  std::byte* out = nullptr;
  if (has_pixels_) {
    ABSL_ASSIGN_OR_RETURN(const StridedImage image, SourceImage());
    ABSL_ASSIGN_OR_RETURN(std::byte * work,
                          scratch().Allocate(plan.ScratchBytes(image)));
    ABSL_ASSIGN_OR_RETURN(out, scratch().Allocate(result.byte_size()));
    plan.Run(image, fill_.data(), work, out);
  }
  return Replace(SampleView::RowMajor(result, out));
}

absl::Status Plane::ToRgb() {
  if (!is_image_) return NotAnImage();
  if (channels() == 3) return absl::OkStatus();
  if (channels() < 1 || channels() > 4)
    return InvalidArgument("needs 1 to 4 channels, not ", channels());
  const int64_t count = channels();
  ABSL_ASSIGN_OR_RETURN(const SampleView view, Pixels());
  const int last = view.spec.rank - 1;
  return Replace({SampleSpec::Image(spec_.dtype, 3, height(), width()),
                  view.data,
                  {count == 4 ? view.strides[0] : 0, view.strides[last - 1],
                   view.strides[last]}});
}

absl::Status Plane::Keep(absl::Span<const int64_t> entries) {
  if (std::ssize(entries) == spec_.dims[0]) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(std::byte * data, Edit());
  SampleSpec kept = spec_;
  const int64_t bytes = kept.byte_size() / kept.dims[0];
  kept.dims[0] = std::ssize(entries);
  for (int64_t i = 0; has_pixels_ && i < kept.dims[0]; ++i)
    std::memmove(data + i * bytes, data + entries[i] * bytes, bytes);
  return Replace(SampleView::RowMajor(kept, data));
}

absl::Status Plane::Fill(const Region& region,
                         absl::Span<const double> values) {
  if (!is_image_) return NotAnImage();
  if (values.size() != 1 && std::ssize(values) != channels()) {
    return InvalidArgument("there are ", values.size(), " values for ",
                           channels(), " channels");
  }
  ABSL_ASSIGN_OR_RETURN(std::byte * pixels, Edit());
  ABSL_RETURN_IF_ERROR(ConvertFill(values, spec_.dtype, channels(), fill_));
  if (!has_pixels_ || region.height == 0) return absl::OkStatus();
  const int64_t size = SizeOf(spec_.dtype), row_stride = width() * size;
  for (int64_t c = 0; c < channels(); ++c) {
    std::byte* first =
        pixels + (c * height() + region.top) * row_stride + region.left * size;
    for (int64_t x = 0; x < region.width; ++x)
      std::copy_n(&fill_[c * size], size, first + x * size);
    for (int64_t y = 1; y < region.height; ++y)
      std::copy_n(first, region.width * size, first + y * row_stride);
  }
  return absl::OkStatus();
}

void Plane::Flatten() {
  spec_ = {spec_.dtype, 1, {spec_.size()}};
  is_image_ = false;
}

// Prepares `values_` to compute in `work`, with its result not yet cast.
// Flushes the pending map first if the two cannot be combined.
absl::Status Plane::StartComputing(DType work) {
  if (IsComplex(spec_.dtype))
    return InvalidArgument("needs real values, not ", NameOf(spec_.dtype));
  const bool joins = values_.computes
                         ? values_.work == work && values_.out == work
                         : values_.out == values_.in || values_.out == work;
  if (!joins) ABSL_RETURN_IF_ERROR(Flush());
  values_.computes = true;
  values_.work = values_.out = spec_.dtype = work;
  return absl::OkStatus();
}

absl::Status Plane::Scale(double multiplier, double divisor, DType work) {
  if (values_.computes) ABSL_RETURN_IF_ERROR(Flush());
  ABSL_RETURN_IF_ERROR(StartComputing(work));
  values_.multiplier = multiplier;
  values_.divisor = divisor;
  return absl::OkStatus();
}

absl::Status Plane::Normalize(absl::Span<const double> mean,
                              absl::Span<const double> std) {
  const bool by_feature =
      spec_.rank == 1 && std::max(mean.size(), std.size()) > 1;
  ABSL_RETURN_IF_ERROR(CheckMeanAndStd(mean, std,
                                       by_feature  ? spec_.dims[0]
                                       : is_image_ ? channels()
                                                   : 1,
                                       float_dtype()));
  if (!values_.mean.empty() || by_feature) ABSL_RETURN_IF_ERROR(Flush());
  const DType before = spec_.dtype;
  ABSL_RETURN_IF_ERROR(StartComputing(float_dtype()));
  if (by_feature) {
    source_ = SampleSpec::Image(source_.dtype, spec_.dims[0], 1, 1);
    view_ = SampleView::RowMajor(source_, view_.data);
    region_.width = window_.width = 1;
  }
  values_.mean.assign(mean.begin(), mean.end());
  values_.std.assign(std.begin(), std.end());
  // With no dtype asked for, a 16-bit float stays one.
  return IsFloat(before) && !output_dtype_ ? Cast(before) : absl::OkStatus();
}

absl::Status Plane::Cast(DType dtype) {
  if (dtype == spec_.dtype) return absl::OkStatus();
  if ((IsFloat(spec_.dtype) && !IsFloat(dtype) && !IsComplex(dtype)) ||
      (IsComplex(spec_.dtype) && !IsComplex(dtype))) {
    return InvalidArgument("dtype ", NameOf(dtype), " cannot hold a ",
                           NameOf(spec_.dtype), " result");
  }
  // Two casts in a row round twice, so they cannot be merged into one.
  if (values_.out != (values_.computes ? values_.work : values_.in))
    ABSL_RETURN_IF_ERROR(Flush());
  values_.out = spec_.dtype = dtype;
  kernel_ = nullptr;
  return absl::OkStatus();
}

void Plane::Request(DType dtype) {
  // It is usual to compute in float32, and to choose another float for batches.
  const bool counts = output_is_default_ &&
                      !(dtype == DType::kFloat32 && IsFloat(*output_dtype_));
  requested_ = counts ? std::optional(dtype) : std::nullopt;
}

// The flipped region, with its resize and its changes of colour done.
absl::StatusOr<StridedImage> Plane::SourceImage() {
  if (resize_) ABSL_RETURN_IF_ERROR(RunResize());
  if (changes_.empty()) return DecodedImage();
  ABSL_ASSIGN_OR_RETURN(const StridedImage image, DecodedImage());
  const SampleSpec made = SampleSpec::Image(DType::kUInt8, image.channels,
                                            image.height, image.width);
  ABSL_ASSIGN_OR_RETURN(std::byte* const out,
                        scratch().Allocate(made.byte_size()));
  ABSL_ASSIGN_OR_RETURN(std::byte* const work,
                        scratch().Allocate(ColorWorkBytes(image)));
  ChangeColors(changes_, image, work, reinterpret_cast<uint8_t*>(out));
  changes_.clear();
  flip_columns_ = flip_rows_ = false;
  SetSource(made, out);
  return DecodedImage();
}

Region Plane::DeferredRegion() const {
  return transposes_deferred_
             ? Region{region_.left, region_.top, region_.width, region_.height}
             : region_;
}

// The flipped region, decoded if it has not been.
absl::StatusOr<StridedImage> Plane::DecodedImage() {
  if (deferred_ != nullptr && has_pixels_) {
    const Stopwatch stopwatch;
    const absl::StatusOr<SampleView> decoded =
        std::exchange(deferred_, nullptr)->Decode(DeferredRegion(), scratch());
    decode_seconds_ += stopwatch.Seconds();
    ABSL_ASSIGN_OR_RETURN(view_, decoded);
    if (transposes_deferred_) {
      std::swap(view_.spec.dims[1], view_.spec.dims[2]);
      std::swap(view_.strides[1], view_.strides[2]);
    }
    source_ = view_.spec;
    region_.top = region_.left = 0;
  }
  const int64_t y = region_.top + (flip_rows_ ? region_.height - 1 : 0);
  const int64_t x = region_.left + (flip_columns_ ? region_.width - 1 : 0);
  return StridedImage{
      .data = view_.data == nullptr
                  ? nullptr
                  : view_.data + y * view_.strides[1] + x * view_.strides[2],
      .element_size = SizeOf(source_.dtype),
      .channels = source_.channels(),
      .height = region_.height,
      .width = region_.width,
      .channel_stride = view_.strides[0],
      .row_stride = flip_rows_ ? -view_.strides[1] : view_.strides[1],
      .column_stride = flip_columns_ ? -view_.strides[2] : view_.strides[2],
  };
}

const ValueKernel& Plane::FindKernel() {
  const auto kernel = std::ranges::find(kernels_, values_, &ValueKernel::map);
  if (kernel != kernels_.end()) return *kernel;
  constexpr size_t kMostKernels = 8;
  if (kernels_.size() == kMostKernels) kernels_.pop_back();
  return *kernels_.emplace(kernels_.begin(), values_);
}

absl::StatusOr<LastPass> Plane::Prepare() {
  const absl::StatusOr<StridedImage> image = SourceImage();
  if (!image.ok()) return image.status();
  if (kernel_ == nullptr) kernel_ = &FindKernel();
  return LastPass{*image, window_, kernel_};
}

absl::Status Plane::Write(const PassOutput& out) {
  const absl::StatusOr<StridedImage> image = SourceImage();
  if (!image.ok()) return image.status();
  if (kernel_ == nullptr) kernel_ = &FindKernel();
  const int64_t most = PartsFor(height(), width());
  if (most <= 1) {
    RunFusedPass(*image, window_, *kernel_, out);
    return absl::OkStatus();
  }
  const LastPass pass = {*image, window_, kernel_};
  const int64_t row_bytes =
      width() * SizeOf(values_.out) * (out.channels_last ? channels() : 1);
  const ThreadShare share(most);
  share.Run([&](int64_t part) {
    const int64_t top = share.Start(part, height());
    pass.Run({top, 0, share.Start(part + 1, height()) - top, width()},
             {.data = out.data + top * row_bytes,
              .channels_last = out.channels_last,
              .stream = out.stream,
              .plane_rows = share.parts() > 1 ? height() : 0});
  });
  return absl::OkStatus();
}

// Does the pending work now, and makes its result the source.
absl::Status Plane::Flush() {
  std::byte* data = nullptr;
  if (has_pixels_) {
    ABSL_ASSIGN_OR_RETURN(data, scratch().Allocate(spec_.byte_size()));
    ABSL_RETURN_IF_ERROR(Write({.data = data}));
  }
  return Replace(SampleView::RowMajor(spec_, data));
}

absl::StatusOr<SampleView> Plane::Pixels() {
  only_recorded_ = false;
  if (padded_ || !values_.is_identity() || spec_.rank != 3) {
    ABSL_RETURN_IF_ERROR(Flush());
    return SampleView::RowMajor(spec_, view_.data);
  }
  ABSL_ASSIGN_OR_RETURN(const StridedImage image, SourceImage());
  return SampleView{
      spec_,
      image.data,
      {image.channel_stride, image.row_stride, image.column_stride}};
}

absl::StatusOr<std::byte*> Plane::Edit() {
  ABSL_RETURN_IF_ERROR(Flush());
  // Flush() has put the sample in scratch memory, which is writable.
  return const_cast<std::byte*>(view_.data);
}

absl::StatusOr<SampleView> Plane::ContiguousPixels() {
  ABSL_ASSIGN_OR_RETURN(const SampleView view, Pixels());
  if (view.is_contiguous()) return view;
  ABSL_RETURN_IF_ERROR(Flush());
  return SampleView::RowMajor(spec_, view_.data);
}

absl::Status Plane::Replace(const SampleView& view) {
  view_ = view;
  deferred_ = nullptr;
  return Adopt();
}

absl::Status Plane::Finish(bool channels_last) {
  // A request for integers lapses once a later step has made floats of them.
  const bool holds =
      requested_ && (requested_ == spec_.dtype ||
                     (IsFloat(*requested_) && IsFloat(spec_.dtype)));
  if (const auto output = holds ? requested_ : output_dtype_)
    ABSL_RETURN_IF_ERROR(Cast(*output));
  channels_last_ = channels_last && spec_.rank == 3;
  if (channels_last_)
    interleaved_spec_ = {spec_.dtype, 3, {height(), width(), channels()}};
  return absl::OkStatus();
}

absl::StatusOr<Tensor> Plane::Render() {
  const SampleSpec& spec = written_spec();
  ABSL_ASSIGN_OR_RETURN(Tensor out, Tensor::Allocate(spec.dtype, spec.shape()));
  ABSL_RETURN_IF_ERROR(WriteTo(out.mutable_data()));
  return out;
}

absl::StatusOr<StagedPlane> Plane::Stage() {
  ABSL_ASSIGN_OR_RETURN(const StridedImage image, SourceImage());
  ABSL_ASSIGN_OR_RETURN(
      Tensor pixels,
      Tensor::Allocate(values_.in, {channels(), height(), width()}));
  if (pixels.size() != 0) CropImage(image, window_, pixels.mutable_data());
  return StagedPlane{spec_, std::move(pixels), values_};
}

}  // namespace headrace::internal
