#include <algorithm>
#include <limits>

#include "headrace/datasets/transforms/canvas/box.h"
#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/stream.h"

namespace headrace::cli {
namespace {

// Adds a row for each box that reaches outside its image, or is inside out.
void FindStrayBoxes(const Batch& batch, const Dataset& dataset,
                    Value::List& rows) {
  // Files round a box's corner and its size apart, so their sum may be over.
  constexpr float kSlack = 0.05;
  for (const BatchField& field : batch.fields) {
    if (field.info.role != Role::kBoxes || batch.sizes.size() == 0) continue;
    const absl::Span<const float> xy = field.values.values<float>();
    for (int64_t row = 0; row < batch.size(); ++row) {
      const int64_t height = batch.sizes.values<int64_t>()[2 * row],
                    width = batch.sizes.values<int64_t>()[2 * row + 1],
                    index = batch.indices.values<int64_t>()[row];
      for (int64_t i = field.offsets[row]; i < field.offsets[row + 1]; ++i) {
        const Box box = internal::ToCorners(
            {xy[4 * i], xy[4 * i + 1], xy[4 * i + 2], xy[4 * i + 3]},
            field.info.format);
        if (std::min(box[0], box[1]) >= -kSlack && box[0] <= box[2] &&
            box[1] <= box[3] && box[2] <= static_cast<float>(width) + kSlack &&
            box[3] <= static_cast<float>(height) + kSlack)
          continue;
        rows.push_back(
            Report{{"index", index},
                   {"sample", dataset.SampleName(index)},
                   {"field", field.info.name},
                   {"object", i - field.offsets[row]},
                   {"corners", Value::List{double{box[0]}, double{box[1]},
                                           double{box[2]}, double{box[3]}}},
                   {"width", width},
                   {"height", height}});
      }
    }
  }
}

absl::Status Run(const SourceFlags& flags, Invocation& call) {
  call.loader_flags.emplace_back("on_error", NameOf(OnError::kSkip));
  call.loader_flags.emplace_back("max_errors",
                                 std::numeric_limits<int64_t>::max());
  ABSL_ASSIGN_OR_RETURN(Stream stream, Stream::Open(flags, call));
  int64_t good = 0;
  Value::List strays;
  ABSL_RETURN_IF_ERROR(stream.ForEachBatch([&](const Batch& batch) {
    good += batch.size();
    FindStrayBoxes(batch, *stream.dataset, strays);
    return absl::OkStatus();
  }));
  const int64_t bad = std::ssize(stream.loader.stats().bad_samples);
  call.report = {{"count", good + bad}, {"good", good}, {"bad", bad}};
  const DatasetInfo& info = stream.dataset->info();
  if (good + bad < info.size)
    call.report.emplace_back("unchecked", info.size - good - bad);
  for (const auto& [key, text] : info.details) {
    if (key == "passed over") call.report.emplace_back("passed_over", text);
  }
  stream.ReportBadSamples(call.report);
  if (std::ranges::count(info.fields, Role::kBoxes, &FieldInfo::role) != 0)
    call.report.emplace_back("boxes_outside", strays);
  if (bad != 0)
    return DataLoss(bad, " of ", good + bad, " samples cannot be read");
  return strays.empty() ? absl::OkStatus()
                        : DataLoss(strays.size(),
                                   " of the boxes are outside their images");
}

}  // namespace

Command CheckCommand() {
  return MakeSourceCommand<SourceFlags, Run>(
      "check",
      "Decodes every sample, and lists bad ones, stray boxes and files passed "
      "over.",
      {});
}

}  // namespace headrace::cli
