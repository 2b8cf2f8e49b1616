#include "headrace/tools/cli/figures/figure.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "headrace/core/value_parser.h"
#include "headrace/tools/cli/figures/cells.h"
#include "headrace/tools/cli/figures/method_chart.h"
#include "headrace/tools/cli/figures/svg.h"
#include "headrace/tools/cli/figures/trace.h"

namespace headrace::figures {
namespace {

constexpr int kGap = 28;
constexpr int kWidestRowOfOutputs = 720;

absl::Status CheckSize(std::string_view role, const Tensor& tensor,
                       int64_t most) {
  if (tensor.size() <= most) return absl::OkStatus();
  return InvalidArgument("figure: the ", role, " ", Describe(tensor), " has ",
                         tensor.size(), " elements, and at most ", most,
                         " can be drawn");
}

// Draws outputs, and keeps track of what the legend must explain.
class OutputPainter {
 public:
  OutputPainter(const Operator& op, const Tensor& input)
      : op_(op), input_(input) {}

  absl::StatusOr<Drawing> Draw(std::string_view caption, const Args& args) {
    ABSL_ASSIGN_OR_RETURN(const Tensor output, op_.run(input_, args));
    ABSL_RETURN_IF_ERROR(CheckSize("output", output, kMostOutputElements));
    ABSL_ASSIGN_OR_RETURN(const auto traced,
                          TraceSources(op_, input_, args, output));
    std::vector<CellStyle> styles;
    for (const std::vector<Source>& sources : traced)
      styles.push_back(StyleOf(sources));
    return DrawCells(caption, output, styles);
  }

  Drawing Legend() const {
    Drawing legend;
    const auto add = [&](CellStyle style, std::string_view meaning) {
      const int x = legend.width() == 0 ? 0 : legend.width() + kGap;
      legend.Box({x, 3}, {14, 14}, style.fill, style.dashed);
      legend.Text({x + 20, 0}, meaning, kFaint);
    };
    if (has_single_)
      add({ColourOf(0, 1)}, "from the input element of this colour");
    if (has_mixed_)
      add({{0.85, 0.85, 0.85}, true}, "from several, in their mixed colour");
    if (has_constant_) add({}, "from none");
    return legend;
  }

 private:
  CellStyle StyleOf(const std::vector<Source>& sources) {
    (sources.empty()       ? has_constant_
     : sources.size() == 1 ? has_single_
                           : has_mixed_) = true;
    if (sources.empty()) return {};
    Colour mix;
    for (const auto& [index, share] : sources) {
      const Colour colour = ColourOf(index, input_.size());
      mix = {mix.red + share * colour.red, mix.green + share * colour.green,
             mix.blue + share * colour.blue};
    }
    return {mix, sources.size() > 1};
  }

  const Operator& op_;
  const Tensor& input_;
  bool has_single_ = false, has_mixed_ = false, has_constant_ = false;
};

// Lays `parts` out in a grid, with as many equal columns as fit.
Drawing Tile(const std::vector<Drawing>& parts) {
  Point pitch;
  for (const Drawing& part : parts)
    pitch = {std::max(pitch.x, part.width() + kGap),
             std::max(pitch.y, part.height() + kGap / 2)};
  const int columns =
      std::max(1, (kWidestRowOfOutputs + kGap) / std::max(pitch.x, 1));
  Drawing tiled;
  for (int i = 0; i < std::ssize(parts); ++i)
    tiled.Place({i % columns * pitch.x, i / columns * pitch.y}, parts[i]);
  return tiled;
}

Drawing Arrow() {
  Drawing arrow;
  for (const Point& tail : {Point{0, 5}, Point{22, 0}, Point{22, 10}})
    arrow.Line(tail, {kGap, 5}, kInk);
  return arrow;
}

}  // namespace

absl::StatusOr<std::string> DrawFigure(const Operator& op, const Tensor& input,
                                       const Args& args,
                                       std::string_view varied) {
  ABSL_RETURN_IF_ERROR(CheckSize("input", input, kMostInputElements));
  OutputPainter painter(op, input);
  std::vector<Drawing> outputs;
  Args fixed = args;
  std::erase_if(fixed, [&](const auto& arg) { return arg.first == varied; });
  for (const ParamDoc& doc : op.describe_params()) {
    if (doc.name != varied) continue;
    for (const std::string_view choice : doc.choices) {
      Args chosen = fixed;
      chosen.emplace_back(doc.name, choice);
      absl::StatusOr<Drawing> output = painter.Draw(choice, chosen);
      if (output.ok()) outputs.push_back(*std::move(output));
    }
  }
  const bool varies = !outputs.empty();
  if (!varies) {
    ABSL_ASSIGN_OR_RETURN(outputs.emplace_back(), painter.Draw("output", args));
  }

  constexpr size_t kLongestTitle = 110;
  std::string title = FormatCall(op.name, varies ? fixed : args);
  if (title.size() > kLongestTitle)
    title.replace(kLongestTitle, std::string::npos, "...");
  if (varies) absl::StrAppend(&title, ", for each ", varied);

  std::vector<CellStyle> styles(input.size());
  for (int64_t i = 0; i < input.size(); ++i)
    styles[i].fill = ColourOf(i, input.size());
  const Drawing before = DrawCells("input", input, styles);

  Drawing figure;
  constexpr int kTop = kLineHeight + kGap / 2;
  figure.Text({0, 0}, title);
  figure.Place({0, kTop}, before);
  figure.Place({before.width() + kGap / 2, kTop + 2 * kLineHeight + 9},
               Arrow());
  figure.Place({before.width() + 2 * kGap, kTop}, Tile(outputs));
  figure.Place({0, figure.height() + kGap / 2}, painter.Legend());
  ABSL_ASSIGN_OR_RETURN(const Drawing chart, DrawMethodChart(op, input, args));
  if (chart.height() > 0) figure.Place({0, figure.height() + kGap}, chart);
  return figure.ToSvg(title);
}

}  // namespace headrace::figures
