#include "headrace/datasets/transforms/preprocess.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "headrace/core/try_parallel_for.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/kernels/crop/crop.h"

namespace headrace {
namespace {

using Place = absl::FunctionRef<absl::StatusOr<std::byte*>(const SampleSpec&)>;

absl::Status Render(const Transform& transform, const ImageInput& input,
                    const PreprocessOptions& options, Place place) {
  if (const auto* error = std::get_if<absl::Status>(&input))
    return error->ok()
               ? InvalidArgument("expected an image, found an OK status")
               : *error;
  const auto* known = std::get_if<ImagePixels>(&input);
  if (const auto* pixels =
          known != nullptr ? &known->pixels : std::get_if<Tensor>(&input)) {
    ABSL_ASSIGN_OR_RETURN(
        SampleView view,
        internal::ImageView(pixels->dtype(), pixels->shape(), pixels->strides(),
                            options.layout));
    view.data = pixels->data();
    if (known != nullptr) view.has_alpha = known->has_alpha;
    return transform.Render(
        options.key,
        [&](Canvas& canvas) { return canvas.Start(view, options.dtype); },
        place);
  }
  const auto* named = std::get_if<ImagePath>(&input);
  Tensor file;
  if (named != nullptr) {
    ABSL_ASSIGN_OR_RETURN(file, ReadFile(named->path));
  }
  const absl::Status status = transform.Render(
      options.key,
      [&](Canvas& canvas) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(
            EncodedImage image,
            OpenImage(named != nullptr ? AsText(file)
                                       : std::get<ImageBytes>(input).bytes,
                      options.image));
        return canvas.Start(image.spec, std::move(image.pixels), options.dtype);
      },
      place);
  return named != nullptr ? WithContext(status, Printable(named->path))
                          : status;
}

absl::StatusOr<std::byte*> Allocate(const SampleSpec& spec, Tensor& into) {
  ABSL_ASSIGN_OR_RETURN(into, Tensor::Allocate(spec.dtype, spec.shape()));
  return into.mutable_data();
}

// What the results of any files have in common, found by following the shapes
// of a wide and a tall one. An axis on which they differ has the length 0.
SampleSpec CommonSpec(const Transform& transform,
                      const PreprocessOptions& options) {
  const std::optional<Color> color = options.image.color;
  const auto follow = [&](int64_t height,
                          int64_t width) -> absl::StatusOr<SampleSpec> {
    const int channels = color == Color::kGray   ? 1
                         : color == Color::kRgba ? 4
                                                 : 3;
    Canvas canvas;
    ABSL_RETURN_IF_ERROR(canvas.StartWithoutPixels(
        SampleSpec::Image(DType::kUInt8, channels, height, width),
        options.dtype, nullptr));
    ABSL_RETURN_IF_ERROR(transform.Run(canvas, options.key));
    return canvas.Finish();
  };
  absl::StatusOr<SampleSpec> wide = follow(4096, 6144);
  const absl::StatusOr<SampleSpec> tall = follow(8192, 5120);
  if (!wide.ok() || !tall.ok())
    return SampleSpec::Image(options.dtype.value_or(DType::kUInt8), 0, 0, 0);
  for (int axis = 0; axis < wide->rank; ++axis) {
    if (wide->dims[axis] != tall->dims[axis]) wide->dims[axis] = 0;
  }
  return *wide;
}

absl::Status CheckApart(const Tensor& out, const ImageInput& input) {
  std::optional<Tensor> memory;
  if (const auto* pixels = std::get_if<Tensor>(&input)) memory = *pixels;
  if (const auto* file = std::get_if<ImageBytes>(&input)) {
    ABSL_ASSIGN_OR_RETURN(memory,
                          Tensor::Wrap(file->bytes.data(), DType::kUInt8,
                                       {std::ssize(file->bytes)}));
  }
  return memory ? CheckOutput(out, out.dtype(), out.shape(), *memory)
                : absl::OkStatus();
}

// The rows of a batch, whose shape may not be known until they are all made. A
// result with the likeliest shape is written in place, and any other waits
// apart.
class Rows {
 public:
  Rows(int64_t count, const BatchOptions& options)
      : options_(options), rows_(count), data_(options.out) {}

  absl::StatusOr<std::byte*> PlaceOf(int64_t row, const SampleSpec& spec) {
    rows_[row].spec = spec;
    {
      const std::lock_guard lock(mutex_);
      if (!data_ && !options_.pad) ABSL_RETURN_IF_ERROR(AllocateFor(spec));
      if (data_ && Fits(spec)) return RowOf(row);
    }
    return Allocate(spec, rows_[row].apart.emplace());
  }

  // Adds to `statuses` the rows that do not fit. `common_spec` serves if no row
  // is good.
  absl::StatusOr<PreprocessedBatch> Finish(
      std::vector<absl::Status> statuses,
      absl::FunctionRef<SampleSpec()> common_spec) && {
    std::optional<SampleSpec> wanted = SpecFor(statuses);
    for (int64_t row = 0; wanted && row < std::ssize(rows_); ++row) {
      if (statuses[row].ok()) statuses[row] = Check(rows_[row].spec, *wanted);
    }
    absl::Status failure;
    for (int64_t row = 0; row < std::ssize(rows_); ++row) {
      if (statuses[row].ok()) continue;
      statuses[row] = WithContext(statuses[row], absl::StrCat("input ", row));
      failure = failure.ok()
                    ? statuses[row]
                    : absl::Status(failure.code(),
                                   absl::StrCat(failure.message(), "\n",
                                                statuses[row].message()));
    }
    if (!failure.ok() && !options_.tolerate_failures) return failure;
    if (!failure.ok() && !wanted) wanted = common_spec();
    if (!wanted) return InvalidArgument("a batch needs at least one input");

    // The first result to be ready may have been one that does not fit.
    if (!data_ || !Fits(*wanted)) ABSL_RETURN_IF_ERROR(AllocateFor(*wanted));
    ABSL_ASSIGN_OR_RETURN(
        Tensor sizes, Tensor::Allocate(DType::kInt64, {std::ssize(rows_), 2}));
    ABSL_RETURN_IF_ERROR(
        TryParallelFor(std::ssize(rows_), 1, [&](int64_t begin, int64_t end) {
          for (int64_t row = begin; row < end; ++row)
            Settle(row, statuses[row].ok(), *wanted, sizes);
          return absl::OkStatus();
        }));
    return PreprocessedBatch{*std::move(data_), std::move(sizes),
                             std::move(statuses)};
  }

 private:
  struct Row {
    SampleSpec spec;
    std::optional<Tensor> apart;
  };

  bool Fits(const SampleSpec& spec) const {
    return spec.dtype == data_->dtype() &&
           spec.shape() == Dims(data_->shape()).subspan(1);
  }

  std::byte* RowOf(int64_t row) const {
    return data_->mutable_data() +
           row * (data_->byte_size() / std::ssize(rows_));
  }

  absl::Status AllocateFor(const SampleSpec& spec) {
    Shape shape(spec.rank + 1, std::ssize(rows_));
    std::ranges::copy(spec.shape(), shape.begin() + 1);
    ABSL_ASSIGN_OR_RETURN(data_, Tensor::Allocate(spec.dtype, shape));
    return absl::OkStatus();
  }

  // That of the caller's memory; or of the first good row, grown to hold all if
  // they are padded.
  std::optional<SampleSpec> SpecFor(
      const std::vector<absl::Status>& statuses) const {
    if (options_.out)
      return SampleSpec::Of(data_->dtype(), Dims(data_->shape()).subspan(1))
          .value();
    std::optional<SampleSpec> spec;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (!statuses[row].ok()) continue;
      if (!spec) spec = rows_[row].spec;
      for (int axis = 1; options_.pad && spec->rank == 3 && axis < 3; ++axis)
        spec->dims[axis] =
            std::max(spec->dims[axis], rows_[row].spec.dims[axis]);
    }
    return spec;
  }

  absl::Status Check(const SampleSpec& spec, const SampleSpec& wanted) const {
    const bool can_pad = spec.dtype == wanted.dtype && spec.rank == 3 &&
                         wanted.rank == 3 &&
                         spec.channels() == wanted.channels();
    if (spec == wanted ||
        (options_.pad && can_pad && spec.height() <= wanted.height() &&
         spec.width() <= wanted.width()))
      return absl::OkStatus();
    return InvalidArgument("its result is ", Describe(spec.dtype, spec.shape()),
                           ", but the batch's rows are ",
                           Describe(wanted.dtype, wanted.shape()),
                           can_pad && !options_.pad ? "; set pad" : "");
  }

  void Settle(int64_t row, bool is_good, const SampleSpec& wanted,
              const Tensor& sizes) const {
    const auto& [spec, apart] = rows_[row];
    const bool is_image = spec.rank == 3;
    for (int axis = 0; axis < 2; ++axis)
      sizes.mutable_values<int64_t>()[2 * row + axis] =
          is_good && is_image ? spec.dims[1 + axis] : 0;
    if (!is_good) {
      std::fill_n(RowOf(row), wanted.byte_size(), std::byte{0});
    } else if (apart && spec == wanted) {
      std::copy_n(apart->data(), spec.byte_size(), RowOf(row));
    } else if (apart) {
      const Strides& strides = apart->strides();
      CropImage(
          {apart->data(), SizeOf(spec.dtype), spec.channels(), spec.height(),
           spec.width(), strides[0], strides[1], strides[2]},
          {.height = wanted.height(), .width = wanted.width()}, RowOf(row));
    }
  }

  const BatchOptions& options_;
  std::vector<Row> rows_;
  std::mutex mutex_;
  std::optional<Tensor> data_;
};

}  // namespace

absl::StatusOr<Tensor> Preprocess(const Transform& transform,
                                  const ImageInput& input,
                                  const PreprocessOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options.image));
  PreprocessOptions keyed = options;
  keyed.key = internal::CompleteKey(transform, options.key);
  Tensor out;
  ABSL_RETURN_IF_ERROR(
      Render(transform, input, keyed,
             [&out](const SampleSpec& spec) { return Allocate(spec, out); }));
  return out;
}

absl::StatusOr<PreprocessedBatch> PreprocessBatch(
    const Transform& transform, absl::Span<const ImageInput> inputs,
    const PreprocessOptions& options, const BatchOptions& batch) {
  ABSL_RETURN_IF_ERROR(CheckParams(options.image));
  const int64_t count = std::ssize(inputs);
  PreprocessOptions each = options;
  each.key = internal::CompleteKey(transform, options.key);
  if (const std::optional<Tensor>& out = batch.out) {
    if (out->rank() < 1 || out->rank() > kMaxSampleRank + 1 ||
        out->shape()[0] != count || !out->is_contiguous() ||
        !out->is_writable() ||
        options.dtype.value_or(out->dtype()) != out->dtype() ||
        reinterpret_cast<uintptr_t>(out->data()) % out->element_size() != 0) {
      return InvalidArgument(
          "out must be contiguous, aligned and writable, of any dtype asked "
          "for and with ",
          count, " rows, but is ", Describe(*out));
    }
    for (int64_t i = 0; i < count; ++i) {
      if (const absl::Status apart = CheckApart(*out, inputs[i]); !apart.ok())
        return InvalidArgument("input ", i, ": ", apart.message(),
                               "; leave out `out`, or give it other memory");
    }
    each.dtype = out->dtype();
  }
  Rows rows(count, batch);
  std::vector<absl::Status> statuses(count);
  ABSL_RETURN_IF_ERROR(
      TryParallelFor(count, 1, [&](int64_t begin, int64_t end) {
        PreprocessOptions own = each;
        for (int64_t i = begin; i < end; ++i) {
          own.key.index = each.key.index + i;
          statuses[i] = Render(
              transform, inputs[i], own,
              [&](const SampleSpec& spec) { return rows.PlaceOf(i, spec); });
        }
        return absl::OkStatus();
      }));
  return std::move(rows).Finish(std::move(statuses),
                                [&] { return CommonSpec(transform, each); });
}

}  // namespace headrace
