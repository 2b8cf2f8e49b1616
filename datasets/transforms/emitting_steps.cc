// The last steps that make a model's inputs: of a whole image, patches or
// tiles.

#include <algorithm>
#include <cstring>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "datasets/transforms/nested_steps.h"
#include "datasets/transforms/tile_grids.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/transforms/canvas/emitter.h"
#include "headrace/datasets/transforms/steps/filter.h"
#include "headrace/datasets/transforms/steps/geometry.h"

namespace headrace {

namespace {

// Steps that a tile goes through. None draws, so that sizes can be known first.
struct TileSteps {
  internal::HeldList steps;
};

}  // namespace

template <>
struct ParamTraits<TileSteps> {
  static std::string TypeName() { return "list[step]"; }

  static absl::StatusOr<TileSteps> FromValue(const Value& value) {
    ABSL_ASSIGN_OR_RETURN(internal::HeldList steps, internal::ParseHeld(value));
    for (const auto& step : steps) {
      if (step->kind() != StepKind::kPlain || step->hides_spec())
        return InvalidArgument(step->name(), " is not a plain step in C++");
    }
    return TileSteps{std::move(steps)};
  }

  static Value ToValue(const TileSteps& field) {
    return internal::PrintHeld(field.steps);
  }
};

namespace internal {
namespace {

constexpr int64_t kMostValues = int64_t{1} << 29;
constexpr double kLongest = 1 << 15;

absl::Status CheckValues(Dims shape) {
  double values = 1;
  for (const int64_t length : shape) values *= static_cast<double>(length);
  if (values > 0 && values <= kMostValues) return absl::OkStatus();
  return InvalidArgument("one image would become ", FormatShape(shape),
                         ", but it may have only 1 to ", kMostValues,
                         " values");
}

// Zeroes a contiguous tensor from this entry of its first axis on.
void ZeroFrom(const Tensor& place, int64_t first) {
  std::memset(place.mutable_data() + first * place.strides()[0], 0,
              (place.shape()[0] - first) * place.strides()[0]);
}

// What the three steps share: the names of their outputs, and how they join.
class Emitting : public Emitter {
 public:
  static constexpr bool kMovesPixels = true;

  const Outputs& outputs() const override { return outputs_; }
  bool cuts() const override { return true; }

  absl::Status Apply(Canvas& /*canvas*/) const {
    return InvalidArgument(
        "its result is not one image. Call process(), or give it to a loader "
        "as the last step");
  }

 protected:
  void DeclareOutputs(ParamList& list) {
    list.Optional("join", outputs_.join, "How the images' tensors become one.")
        .KeywordOnly();
    list.Optional("keys", keys_,
                  "The outputs beside pixel_values: what each name holds.")
        .KeywordOnly();
  }

  absl::Status CheckOutputs() {
    std::set<std::string> names = {"pixel_values"};
    for (const auto& [name, text] : keys_.value_or(NamedTexts())) {
      const absl::StatusOr<Fact> fact = ParamTraits<Fact>::FromValue(text);
      ABSL_RETURN_IF_ERROR(WithContext(fact.status(), "keys"));
      if (!names.insert(name).second)
        return InvalidArgument("two outputs are named ", Quoted(name));
      outputs_.keys.emplace_back(name, *fact);
    }
    return absl::OkStatus();
  }

  static absl::StatusOr<Emission> Start(const Plane& image,
                                        const EmitOptions& options) {
    ABSL_RETURN_IF_ERROR(image.RequireImage());
    const std::array size = {image.height(), image.width()};
    ABSL_RETURN_IF_ERROR(CheckValues({image.channels(), size[0], size[1]}));
    if (options.dtype && IsFloat(image.spec().dtype) &&
        !IsFloat(*options.dtype))
      return InvalidArgument("dtype ", NameOf(*options.dtype),
                             " cannot hold floats");
    Emission result;
    result.dtype = options.dtype.value_or(image.spec().dtype);
    result.shape = {image.channels(), size[0], size[1]};
    result.size = result.content = size;
    result.original_size = image.original_size();
    return result;
  }

 private:
  Outputs outputs_;
  std::optional<NamedTexts> keys_;
};

struct WholeImage : Emitting {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "outputs";
  static constexpr AsciiText kSummary =
      "Names a model's inputs, for an image that stays whole.";

  std::optional<SmallList<int64_t>> pad_to;

  void Declare(ParamList& list) {
    list.Optional("pad_to", pad_to,
                  "The [height, width] up to which zeros follow the image.")
        .Between(1, kLongest);
    DeclareOutputs(list);
  }

  absl::Status Check() {
    if (pad_to) ABSL_RETURN_IF_ERROR(steps::CheckSize(*pad_to));
    return CheckOutputs();
  }

  bool cuts() const override { return false; }

  absl::StatusOr<Margins> MarginsOf(int64_t height, int64_t width) const {
    if (!pad_to) return Margins();
    if (height > pad_to->front() || width > pad_to->back())
      return InvalidArgument("an image of ", height, " by ", width,
                             " is larger than pad_to");
    return Margins{0, 0, pad_to->back() - width, pad_to->front() - height};
  }

  absl::Status Apply(Canvas& canvas) const {
    if (!pad_to) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    ABSL_ASSIGN_OR_RETURN(const Margins margins,
                          MarginsOf(canvas.height(), canvas.width()));
    return canvas.Pad(margins, Border::kConstant, {0.0});
  }

  absl::StatusOr<Emission> Measure(const Plane& image,
                                   const EmitOptions& options) const override {
    ABSL_ASSIGN_OR_RETURN(Emission result, Start(image, options));
    ABSL_ASSIGN_OR_RETURN(const Margins margins,
                          MarginsOf(image.height(), image.width()));
    result.shape = {image.channels(), image.height() + margins.bottom,
                    image.width() + margins.right};
    ABSL_RETURN_IF_ERROR(CheckValues(result.shape));
    return result;
  }

  absl::Status Write(Plane& image, const EmitOptions& /*options*/,
                     const Emission& emission,
                     const Tensor& place) const override {
    ABSL_RETURN_IF_ERROR(image.Cast(emission.dtype));
    const auto [height, width] = emission.content;
    if (place.is_contiguous() && place.size() == image.spec().size())
      return image.WriteTo(place.mutable_data());
    ABSL_ASSIGN_OR_RETURN(const LastPass pass, image.Prepare());
    // Rows with gaps go through a band that stays in the cache.
    constexpr int64_t kBand = 8;
    const int64_t used = width * place.element_size(),
                  row_bytes = place.shape()[2] * place.element_size();
    ABSL_ASSIGN_OR_RETURN(
        std::byte* const band,
        image.scratch().Allocate(image.channels() * kBand * used));
    for (int64_t y = 0; y < place.shape()[1]; ++y) {
      if (y < height && y % kBand == 0)
        pass.Run({y, 0, std::min(kBand, height - y), width},
                 {.data = band, .plane_rows = kBand});
      const int64_t copied = y < height ? used : 0;
      for (int64_t c = 0; c < image.channels(); ++c) {
        std::byte* const row = place.mutable_data() + c * place.strides()[0] +
                               y * place.strides()[1];
        std::memcpy(row, band + (c * kBand + y % kBand) * used, copied);
        std::memset(row + copied, 0, row_bytes - copied);
      }
    }
    return absl::OkStatus();
  }
};

// Makes lines that are `stride` apart contiguous, and returns their end. Lines
// are short, so a call of memcpy would cost more than the copy.
std::byte* CopyLines(const std::byte* in, int64_t stride, int64_t lines,
                     int64_t bytes, std::byte* out) {
  constexpr int64_t kChunk = 16;
  for (; lines > 0; --lines, in += stride, out += bytes) {
    if (bytes < kChunk) {
      std::memcpy(out, in, bytes);
      continue;
    }
    for (int64_t at = 0; at < bytes; at += kChunk) {
      const int64_t from = std::min(at, bytes - kChunk);
      std::memcpy(out + from, in + from, kChunk);
    }
  }
  return out;
}

struct Patches : Emitting {
  static constexpr AsciiText kName = "patches";
  static constexpr AsciiText kSummary =
      "Makes a model's inputs of square patches, one to a row.";

  int64_t size = 1, merge = 1, repeat = 1, pool = 1;
  bool channels_last = false, flatten = true;
  std::optional<int64_t> length;

  void Declare(ParamList& list) {
    list.Required("size", size, "A patch's side.").Between(1, 1024);
    list.Optional("merge", merge,
                  "Patches come row by row within blocks of so many to a side.")
        .Between(1, 1024);
    list.Optional("repeat", repeat,
                  "Each channel of a patch comes so often, as a video's frames "
                  "would.")
        .Between(1, 1024);
    list.Optional("channels_last", channels_last,
                  "A patch is [size,size,C], not [C*repeat,size,size].");
    list.Optional("flatten", flatten, "A patch is one axis.");
    list.Optional("length", length,
                  "Zeros follow the patches, up to so many rows.")
        .Between(1, 1 << 24);
    list.Optional("pool", pool, "So many patches to a side make one token.")
        .Between(1, 1024);
    DeclareOutputs(list);
  }

  absl::Status Check() {
    if (channels_last && repeat != 1)
      return InvalidArgument("repeat needs channels_last=False");
    ABSL_RETURN_IF_ERROR(CheckOutputs());
    for (const auto& [name, fact] : outputs().keys) {
      if (fact == Fact::kPixelMask && (flatten || channels_last))
        return InvalidArgument(
            name, ": pixel_mask needs flatten=False and channels_last=False");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Emission> Measure(const Plane& image,
                                   const EmitOptions& options) const override {
    ABSL_ASSIGN_OR_RETURN(Emission result, Start(image, options));
    if (image.height() % (size * merge) != 0 ||
        image.width() % (size * merge) != 0)
      return InvalidArgument("the sides of an image of ", image.height(),
                             " by ", image.width(), " are not multiples of ",
                             size * merge);
    result.rows = image.height() / size;
    result.columns = image.width() / size;
    result.count = result.rows * result.columns;
    result.merge = merge;
    result.pool = pool;
    result.content = {size, size};
    const int64_t rows = length.value_or(result.count),
                  planes = image.channels() * repeat;
    if (result.count > rows)
      return InvalidArgument("the image has ", result.count,
                             " patches, which is over the length of ", rows);
    result.shape = flatten         ? Shape{rows, planes * size * size}
                   : channels_last ? Shape{rows, size, size, planes}
                                   : Shape{rows, planes, size, size};
    ABSL_RETURN_IF_ERROR(CheckValues(result.shape));
    return result;
  }

  absl::Status Write(Plane& image, const EmitOptions& /*options*/,
                     const Emission& emission,
                     const Tensor& place) const override {
    ABSL_RETURN_IF_ERROR(image.Cast(emission.dtype));
    ABSL_ASSIGN_OR_RETURN(const LastPass pass, image.Prepare());
    // A patch's rows are too short for the pass, which therefore makes a strip
    // of patches in the cache.
    constexpr int64_t kStripPixels = 256;
    const int64_t planes = channels_last ? 1 : image.channels(),
                  line =
                      size * place.element_size() * image.channels() / planes,
                  together = std::max<int64_t>(kStripPixels / size, 1),
                  strip_bytes = planes * size * together * line;
    const ThreadShare share(PartsFor(image.height(), image.width()));
    ABSL_ASSIGN_OR_RETURN(
        std::byte* const strips,
        image.scratch().Allocate(share.parts() * strip_bytes));
    const auto write = [&](int64_t row, int64_t first, std::byte* strip) {
      const int64_t count = std::min(together, emission.columns - first);
      pass.Run({row * size, first * size, size, count * size},
               {.data = strip, .channels_last = channels_last});
      for (int64_t column = first; column < first + count; ++column) {
        const int64_t block =
            row / merge * (emission.columns / merge) + column / merge;
        std::byte* out =
            place.mutable_data() +
            ((block * merge + row % merge) * merge + column % merge) *
                place.strides()[0];
        for (int64_t plane = 0; plane < planes * repeat; ++plane)
          out = CopyLines(
              strip + (plane / repeat * size * count + column - first) * line,
              count * line, size, line, out);
      }
    };
    share.Run([&](int64_t part) {
      const int64_t end = share.Start(part + 1, emission.rows);
      for (int64_t row = share.Start(part, emission.rows); row < end; ++row) {
        for (int64_t first = 0; first < emission.columns; first += together)
          write(row, first, strips + part * strip_bytes);
      }
    });
    ZeroFrom(place, emission.count);
    return absl::OkStatus();
  }
};

enum class Thumbnail { kNone, kFirst, kLast };

constexpr auto EnumNames(Thumbnail) {
  return std::to_array<EnumName<Thumbnail>>({{Thumbnail::kNone, "none"},
                                             {Thumbnail::kFirst, "first"},
                                             {Thumbnail::kLast, "last"}});
}

// A part of an image on its way through steps, with scratch of its own.
class Piece {
 public:
  // `shape(canvas)` comes first, and then `held`. A view with no data is only
  // measured.
  absl::StatusOr<Plane*> Run(const SampleView& view,
                             absl::FunctionRef<absl::Status(Canvas&)> shape,
                             const TileSteps& held = {}) {
    slot_.Empty(1);
    slot_.Show(view);
    sample_.Bind(layout_, slot_);
    ABSL_RETURN_IF_ERROR(sample_.Start(view.data != nullptr));
    Canvas canvas(sample_, nullptr);
    ABSL_RETURN_IF_ERROR(shape(canvas));
    RandomStream unused(0);
    for (const auto& step : held.steps)
      ABSL_RETURN_IF_ERROR(step->Named(step->Run(canvas, unused)));
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    return sample_.images[0];
  }

 private:
  const SampleLayout layout_ = {{{"image", Role::kImage}}, 0};
  SampleSlot slot_;
  Sample sample_;
};

struct Tiles : Emitting {
  static constexpr AsciiText kName = "tiles";
  static constexpr AsciiText kSummary =
      "Makes a model's inputs of a grid of tiles, and perhaps a thumbnail.";

  SmallList<int64_t> size;
  GridChoices choices;
  Thumbnail thumbnail = Thumbnail::kNone;
  std::optional<SmallList<int64_t>> thumbnail_size;
  steps::Filter filter;
  TileSteps transforms;
  std::optional<TileSteps> in_group;

  void Declare(ParamList& list) {
    list.Required("size", size,
                  "A tile's side, or [height, width]. For pan_and_scan, its "
                  "least side.")
        .Between(1, kLongest);
    list.Optional("rule", choices.rule,
                  "How the grid is chosen: see the page on serving.");
    list.Optional("min_tiles", choices.min_tiles, "For closest_ratio.")
        .Between(1, kMostTiles);
    list.Optional("max_tiles", choices.max_tiles,
                  "For every rule but fixed and best_resolution.")
        .Between(1, kMostTiles);
    list.Optional("min_ratio", choices.min_ratio,
                  "pan_and_scan leaves a squarer image whole.");
    list.Optional("resolutions", choices.resolutions,
                  "Each [height, width] that best_resolution may choose.")
        .Between(1, kLongest);
    list.Optional("thumbnail", thumbnail,
                  "Where the whole image goes among the tiles. last leaves it "
                  "out if there is one tile.");
    list.Optional(
            "thumbnail_size", thumbnail_size,
            "What it is first resized to. None leaves that to transforms.")
        .Between(1, kLongest);
    filter.Declare(list);
    list.Optional("transforms", transforms,
                  "The steps that each tile and the thumbnail go through.")
        .KeywordOnly();
    list.Optional("in_group", in_group,
                  "Steps that make the one tile of an image which is not alone "
                  "in its group. None cuts it like any other.")
        .KeywordOnly();
    DeclareOutputs(list);
  }

  absl::Status Check() {
    ABSL_RETURN_IF_ERROR(filter.Check());
    ABSL_RETURN_IF_ERROR(steps::CheckSize(size));
    if (thumbnail_size) ABSL_RETURN_IF_ERROR(steps::CheckSize(*thumbnail_size));
    choices.tile = {size.front(), size.back()};
    const auto is_pair = [](const auto& sides) { return sides.size() == 2; };
    if (choices.rule == GridRule::kBestResolution &&
        (choices.resolutions.empty() ||
         !std::ranges::all_of(choices.resolutions, is_pair)))
      return InvalidArgument("resolutions must be a list of [height, width]");
    return CheckOutputs();
  }

  // Calls `take(plane)` for each tile in order, and returns their grid.
  absl::StatusOr<TileGrid> Cut(
      const SampleView& image, bool is_alone,
      absl::FunctionRef<absl::Status(Plane&)> take) const {
    Piece piece, sheet;
    const auto run = [&](const SampleView& view,
                         absl::FunctionRef<absl::Status(Canvas&)> shape,
                         const TileSteps& held) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(Plane* const plane, piece.Run(view, shape, held));
      return take(*plane);
    };
    const Extent whole = {image.spec.height(), image.spec.width()};
    if (in_group && !is_alone) {
      ABSL_RETURN_IF_ERROR(
          run(image, [](Canvas&) { return absl::OkStatus(); }, *in_group));
      return TileGrid{whole, whole, whole};
    }
    const TileGrid grid = ChooseGrid(choices, whole);
    const int64_t count = grid.rows() * grid.columns();
    if (count > kMostTiles)
      return InvalidArgument("the image would have ", count,
                             " tiles, and may have ", kMostTiles);
    ABSL_RETURN_IF_ERROR(CheckValues(
        {image.spec.channels(), grid.resized.height, grid.resized.width}));
    if (thumbnail_size)
      ABSL_RETURN_IF_ERROR(
          CheckValues({image.spec.channels(), thumbnail_size->front(),
                       thumbnail_size->back()}));
    const auto shrink = [this](Canvas& canvas) {
      return thumbnail_size ? filter.Apply(canvas, thumbnail_size->front(),
                                           thumbnail_size->back())
                            : absl::OkStatus();
    };
    if (thumbnail == Thumbnail::kFirst)
      ABSL_RETURN_IF_ERROR(run(image, shrink, transforms));
    ABSL_ASSIGN_OR_RETURN(
        Plane* const resized, sheet.Run(image, [&](Canvas& canvas) {
          return filter.Apply(canvas, grid.resized.height, grid.resized.width);
        }));
    ABSL_ASSIGN_OR_RETURN(const SampleView pixels, resized->Pixels());
    for (int64_t i = 0; i < count; ++i) {
      const int64_t top = i / grid.columns() * grid.tile.height,
                    left = i % grid.columns() * grid.tile.width;
      const Region region = {
          top - grid.top, left - grid.left,
          std::min(grid.tile.height, grid.canvas.height - top),
          std::min(grid.tile.width, grid.canvas.width - left)};
      ABSL_RETURN_IF_ERROR(run(
          pixels, [&](Canvas& canvas) { return canvas.Crop(region); },
          transforms));
    }
    if (thumbnail == Thumbnail::kLast && count > 1)
      ABSL_RETURN_IF_ERROR(run(image, shrink, transforms));
    return grid;
  }

  absl::StatusOr<Emission> Measure(const Plane& image,
                                   const EmitOptions& options) const override {
    ABSL_ASSIGN_OR_RETURN(Emission result, Start(image, options));
    std::optional<SampleSpec> spec;
    result.count = 0;
    const SampleView view = {SampleSpec::Image(
        image.spec().dtype, image.channels(), image.height(), image.width())};
    ABSL_ASSIGN_OR_RETURN(
        const TileGrid grid,
        Cut(view, options.is_alone, [&](Plane& tile) -> absl::Status {
          ABSL_RETURN_IF_ERROR(
              tile.Cast(options.dtype.value_or(tile.spec().dtype)));
          if (spec.value_or(tile.spec()) != tile.spec())
            return InvalidArgument("tiles of ", FormatShape(spec->shape()),
                                   " and ", FormatShape(tile.spec().shape()),
                                   " cannot be stacked");
          spec = tile.spec();
          ++result.count;
          return absl::OkStatus();
        }));
    if (!spec)
      return InvalidArgument("the image has no tile, and no thumbnail");
    const bool is_padded = choices.rule == GridRule::kFitCanvas;
    result.dtype = spec->dtype;
    result.shape = {std::max(result.count, is_padded ? choices.max_tiles : 0),
                    spec->channels(), spec->height(), spec->width()};
    result.content = {spec->height(), spec->width()};
    result.rows = grid.rows();
    result.columns = grid.columns();
    result.grid_id = grid.id;
    ABSL_RETURN_IF_ERROR(CheckValues(result.shape));
    return result;
  }

  absl::Status Write(Plane& image, const EmitOptions& options,
                     const Emission& emission,
                     const Tensor& place) const override {
    ABSL_ASSIGN_OR_RETURN(const SampleView view, image.Pixels());
    ZeroFrom(place, emission.count);
    int64_t done = 0;
    return Cut(view.spec.rank == 3
                   ? view
                   : SampleView::RowMajor(
                         SampleSpec::Image(view.spec.dtype, 1, image.height(),
                                           image.width()),
                         view.data),
               options.is_alone,
               [&](Plane& tile) -> absl::Status {
                 ABSL_RETURN_IF_ERROR(tile.Cast(emission.dtype));
                 return tile.WriteTo(place.mutable_data() +
                                     done++ * place.strides()[0]);
               })
        .status();
  }
};

}  // namespace

std::vector<StepType> EmittingSteps() {
  return {MakeStepType<WholeImage>(), MakeStepType<Patches>(),
          MakeStepType<Tiles>()};
}

}  // namespace internal

}  // namespace headrace
