// An operator, a step and a reader of a program's own, as docs/extending.md
// shows them. Once they are registered, the `headrace` command knows them.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

#include "headrace/core/operator.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/readers/source.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/transforms/step.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/registry/registry.h"
#include "headrace/tools/cli/cli.h"

namespace headrace {
namespace {

struct HeadParams {
  int64_t rows = 5;

  void Declare(ParamList& list) {
    list.Optional("rows", rows, "The most rows to keep.").AtLeast(0);
  }
};

absl::StatusOr<Tensor> Head(const Tensor& input, const HeadParams& params) {
  ABSL_RETURN_IF_ERROR(WithContext(CheckParams(params), "head"));
  if (input.rank() == 0) return InvalidArgument("head: a scalar has no rows");
  return input.Slice(0, 0, std::min(params.rows, input.shape()[0]));
}

absl::Status HeadInto(const Tensor& input, const HeadParams& params,
                      const Tensor& out) {
  ABSL_ASSIGN_OR_RETURN(const Tensor rows, Head(input, params));
  return WithContext(CastInto(rows, {rows.dtype()}, out), "head");
}

constexpr Operator::Text kHead = {
    .name = "head",
    .summary = "Keeps the first rows.",
    .details = "The result is a view.",
    .dtypes = "Any dtype, which the result keeps.",
};

Operator HeadOperator() {
  return MakeOperator<kHead, HeadParams, Head, HeadInto>();
}

struct Trim {
  static constexpr AsciiText kName = "trim";
  static constexpr AsciiText kSummary = "Cuts off a border.";
  int64_t border = 1;

  void Declare(ParamList& list) {
    list.Optional("border", border, "Pixels on each side.").Between(0, 1000);
  }

  absl::Status Apply(Canvas& canvas) const {
    return canvas.Crop({border, border, canvas.height() - 2 * border,
                        canvas.width() - 2 * border});
  }
};

struct RawOptions {
  int64_t side = 0;
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    list.Required("side", side, "An image's height and width.")
        .Between(1, 4096);
    DeclareDType(list, dtype);
  }
};

absl::StatusOr<DatasetPtr> OpenRaw(const std::string& path,
                                   const RawOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  ABSL_ASSIGN_OR_RETURN(const Tensor file, ReadFile(path));
  const int64_t side = options.side, record = 1 + side * side;
  if (file.size() % record != 0)
    return DataLoss(Printable(path), ": its last record is cut off");
  const int64_t count = file.size() / record;
  return MakeArrayDataset(
      file.View({count, 1, side, side}, {record, 0, side, 1}, 1),
      file.View({count}, {record}), {.kind = "raw", .dtype = options.dtype});
}

Reader RawReader() {
  return MakeReader<RawOptions, OpenRaw>(
      "raw", "Records of a label byte and a square grey image.");
}

// A box around the middle of each image.
class Middles final : public FieldSource {
 public:
  Middles(int64_t count, float side)
      : FieldSource({.role = Role::kBoxes,
                     .dtype = DType::kFloat32,
                     .shape = {kVaries, 4}},
                    count),
        box_{side / 4, side / 4, side * 3 / 4, side * 3 / 4} {}

  absl::Status Read(int64_t /*index*/, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    slot.Show(SampleView::RowMajor({DType::kFloat32, 2, {1, 4}}, box_));
    return absl::OkStatus();
  }

 private:
  const float box_[4];
};

absl::StatusOr<DatasetPtr> OpenBoxed(const std::string& path,
                                     const RawOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const auto files, FilesAt({path}));
  ABSL_ASSIGN_OR_RETURN(const auto images, ImageSource(files));
  return MakeFieldDataset(
      {{"image", images},
       {"boxes", std::make_shared<Middles>(1, options.side)}});
}

absl::Status Register() {
  ABSL_RETURN_IF_ERROR(Operators().Add(HeadOperator()));
  ABSL_RETURN_IF_ERROR(Steps().Add(MakeStepType<Trim>()));
  ABSL_RETURN_IF_ERROR(Readers().Add(RawReader()));
  return Readers().Add(MakeReader<RawOptions, OpenBoxed>(
      "boxed", "One square image, with a box."));
}

}  // namespace
}  // namespace headrace

int main(int argc, char** argv) {
  if (const absl::Status status = headrace::Register(); !status.ok()) {
    std::fprintf(stderr, "%s\n", status.ToString().c_str());
    return 1;
  }
  return headrace::RunCli({argv + 1, argv + argc});
}
