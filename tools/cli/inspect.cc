#include <algorithm>
#include <map>

#include "headrace/datasets/labels.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/field_summary.h"
#include "headrace/tools/cli/stream.h"
#include "headrace/tools/cli/value_summary.h"

namespace headrace::cli {
namespace {

// Gathers one summary per channel of an image, or per column of a table.
class Inspection {
 public:
  explicit Inspection(const DatasetInfo& info) : info_(info) {}

  absl::Status Add(const Batch& batch) {
    const Dims shape = Dims(batch.data.shape()).subspan(1);
    if (!started_ && batch.data.shape()[0] != 0) Start(shape);
    inspected_ += batch.size();
    for (size_t axis = 0; axis < std::min(shape.size(), shape_.size());
         ++axis) {
      if (shape_[axis] != shape[axis]) shape_[axis] = kVaries;
    }
    // The labels are those of the samples, or of their objects.
    const Tensor classes =
        batch.label ? batch.fields[*batch.label].values : Tensor();
    if (classes.rank() == 1 && classes.dtype() == DType::kInt64) {
      for (const int64_t label : classes.values<int64_t>())
        ++class_counts_[label];
    } else if (info_.classes.empty()) {
      ABSL_ASSIGN_OR_RETURN(const Tensor labels,
                            Cast(batch.labels, {DType::kFloat64}));
      target_.Add(labels.values<double>());
      has_target_ |= labels.size() != 0;
    }

    if (batch.data.shape()[0] == 0) return absl::OkStatus();  // No image.
    ABSL_ASSIGN_OR_RETURN(const Tensor data,
                          Cast(batch.data, {DType::kFloat64}));
    const size_t groups = shape.size() == 3 ? shape[0] : summaries_.size();
    summaries_.resize(std::max(groups, summaries_.size()),
                      ValueSummary(kMostKept / std::max<size_t>(groups, 1)));
    const absl::Span<const double> values = data.values<double>();
    const size_t run = values.empty() ? 0 : ElementCount(shape) / groups;
    for (size_t at = 0; at < values.size(); at += run)
      summaries_[at / run % groups].Add(values.subspan(at, run));
    return absl::OkStatus();
  }

  absl::Status Describe(Report& report) const {
    report = {{"kind", info_.kind},
              {"split", info_.split},
              {"count", info_.size},
              {"shape", SizesOf(shape_)},
              {"dtype", NameOf(info_.dtype.value)},
              {"stored_dtype",
               NameOf(info_.fields[info_.primary.value_or(0)].dtype)}};
    if (HasStackedLabels(info_)) {
      report.emplace_back("label_shape",
                          ListOf(info_.fields[*info_.label].shape));
      report.emplace_back("label_dtype",
                          NameOf(info_.fields[*info_.label].dtype));
    }
    report.emplace_back("classes", ListOf(info_.classes));
    if (inspected_ < info_.size) {
      report.emplace_back("inspected", inspected_);
      report.emplace_back(
          "coverage",
          absl::StrCat(
              "the count and the classes are of all ", info_.size,
              " samples; the shape, class counts and statistics are of the ",
              inspected_, " inspected"));
    }
    Value::List counts;
    for (int64_t label = 0; label < std::ssize(info_.classes); ++label) {
      counts.emplace_back(
          class_counts_.contains(label) ? class_counts_.at(label) : 0);
    }
    if (HasStackedLabels(info_) || !class_counts_.empty())
      report.emplace_back("class_counts", counts);
    report.emplace_back("details",
                        Report(info_.details.begin(), info_.details.end()));

    Value::List rows;
    for (size_t i = 0; i < summaries_.size(); ++i) {
      ABSL_ASSIGN_OR_RETURN(rows.emplace_back(),
                            Row(NameOfGroup(i), summaries_[i]));
    }
    if (has_target_) {
      ABSL_ASSIGN_OR_RETURN(rows.emplace_back(), Row("(target)", target_));
    }
    const bool exact =
        target_.percentiles_are_exact() &&
        std::ranges::all_of(summaries_, &ValueSummary::percentiles_are_exact);
    report.emplace_back("percentiles",
                        exact ? "exact" : "from a random sample");
    report.emplace_back("statistics", rows);
    return absl::OkStatus();
  }

 private:
  static constexpr int64_t kMostKept = 8 << 20;

  void Start(Dims shape) {
    started_ = true;
    shape_.assign(shape.begin(), shape.end());
    by_column_ =
        shape.size() == 1 && info_.sample_shape == shape_ && shape[0] > 0;
    const int64_t groups = by_column_ ? shape[0] : shape.size() == 3 ? 0 : 1;
    summaries_.assign(groups,
                      ValueSummary(std::max<int64_t>(
                          kMostKept / std::max<int64_t>(groups, 1), 1024)));
  }

  std::string NameOfGroup(size_t i) const {
    if (by_column_)
      return i < info_.columns.size() ? info_.columns[i]
                                      : absl::StrCat("column ", i);
    return shape_.size() == 3 ? absl::StrCat("channel ", i) : "all";
  }

  static absl::StatusOr<Report> Row(const std::string& name,
                                    const ValueSummary& summary) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<double> p,
                          summary.Percentiles({0, 1, 25, 50, 75, 99, 100}));
    return Report{{"name", name},
                  {"mean", summary.mean()},
                  {"std", summary.deviation()},
                  {"min", p[0]},
                  {"p1", p[1]},
                  {"p25", p[2]},
                  {"p50", p[3]},
                  {"p75", p[4]},
                  {"p99", p[5]},
                  {"max", p[6]},
                  {"missing", summary.missing()}};
  }

  const DatasetInfo& info_;
  int64_t inspected_ = 0;
  bool started_ = false;
  bool by_column_ = false;
  bool has_target_ = false;
  Shape shape_ = info_.sample_shape;
  std::vector<ValueSummary> summaries_;
  ValueSummary target_{kMostKept};
  std::map<int64_t, int64_t> class_counts_;
};

absl::Status Run(const SourceFlags& flags, Invocation& call) {
  ABSL_ASSIGN_OR_RETURN(Stream stream, Stream::Open(flags, call));
  Inspection inspection(stream.dataset->info());
  FieldSummary fields(stream.dataset->info());
  ABSL_RETURN_IF_ERROR(
      stream.ForEachBatch([&](const Batch& batch) -> absl::Status {
        ABSL_RETURN_IF_ERROR(fields.Add(batch));
        return inspection.Add(batch);
      }));
  ABSL_RETURN_IF_ERROR(inspection.Describe(call.report));
  fields.Describe(call.report);
  stream.ReportBadSamples(call.report);
  return absl::OkStatus();
}

}  // namespace

Command InspectCommand() {
  return MakeSourceCommand<SourceFlags, Run>(
      "inspect",
      "Shows the count, shape, classes and fields, and statistics per channel "
      "or column.",
      {"on_error", "max_errors"});
}

}  // namespace headrace::cli
