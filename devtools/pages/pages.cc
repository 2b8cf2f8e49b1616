#include "headrace/devtools/pages/pages.h"

#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "headrace/core/value_parser.h"
#include "headrace/core/wrap_text.h"
#include "headrace/devtools/pages/examples.h"
#include "headrace/tools/cli/figures/figure.h"

namespace headrace::figures {
namespace {

// Declared text is plain, and must not turn into markup.
std::string Plain(std::string_view text) {
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(text),
                             {{"*", "\\*"}, {"<", "\\<"}, {"|", "\\|"}});
}

std::string CodeInTable(std::string_view text) {
  return absl::StrCat("`", absl::StrReplaceAll(text, {{"|", "\\|"}}), "`");
}

std::string ParamTable(const std::vector<ParamDoc>& params) {
  if (params.empty()) return "It has no parameters.\n";
  std::string table =
      "| Name | Type | Default | Meaning |\n|---|---|---|---|\n";
  for (const ParamDoc& doc : params) {
    std::string meaning = Plain(doc.help);
    if (!doc.range.empty())
      absl::StrAppend(&meaning, " Must be ", doc.range, ".");
    if (!doc.choices.empty())
      absl::StrAppend(&meaning, " One of `", absl::StrJoin(doc.choices, "`, `"),
                      "`.");
    if (!doc.alias.empty())
      absl::StrAppend(&meaning, " Also named `", doc.alias, "`.");
    absl::StrAppend(
        &table, "| `", doc.name, "` | ", CodeInTable(doc.type), " | ",
        doc.required ? "required" : CodeInTable(FormatValue(doc.default_value)),
        " | ", meaning, " |\n");
  }
  return table;
}

// As Python prints nested lists, but with a line for each row. `margin` starts
// every line after the first.
std::string FormatRows(const Value& value, const std::string& margin) {
  const auto* list = value.get<Value::List>();
  if (list == nullptr) return FormatValue(value);
  const bool has_rows =
      !list->empty() && list->front().get<Value::List>() != nullptr;
  const auto append = [&](std::string* out, const Value& item) {
    *out += FormatRows(item, margin + " ");
  };
  return absl::StrCat(
      "[", absl::StrJoin(*list, has_rows ? ",\n" + margin + " " : ", ", append),
      "]");
}

std::string PythonSession(const Operator& op, const Example& example,
                          const Tensor& output) {
  const std::string values =
      FormatRows(ToNestedLists(example.input), "...              ");
  const std::string call = FormatCall("", example.args).substr(1);
  return absl::StrCat(
      ">>> import headrace as hr, numpy as np\n",
      values.find("nan") == std::string::npos ? ""
                                              : ">>> from numpy import nan\n",
      ">>> x = np.array(", values, ", '", NameOf(example.input.dtype()), "')\n",
      ">>> y = hr.", op.name, example.args.empty() ? "(x" : "(x, ", call,
      "\n>>> y.dtype.name\n'", NameOf(output.dtype()), "'\n>>> y.tolist()\n",
      FormatRows(ToNestedLists(output), ""), "\n");
}

std::string ShellLine(const Operator& op, const Example& example) {
  std::string line = absl::StrCat("headrace op ", op.name, " x.npy y.npy");
  for (const auto& [key, value] : example.args) {
    const auto* name = value.get<std::string>();
    const std::string text = name != nullptr ? *name : FormatValue(value);
    const std::string_view quote =
        text.find_first_of("[({ ") == std::string::npos ? "" : "\"";
    absl::StrAppend(&line, " ", key, "=", quote, text, quote);
  }
  return line + " --figure figure.svg\n";
}

absl::Status AddOperator(const Operator& op,
                         std::map<std::string, std::string>& files) {
  ABSL_ASSIGN_OR_RETURN(const Example example, ExampleFor(op));
  ABSL_ASSIGN_OR_RETURN(const Tensor output,
                        op.run(example.input, example.args));
  ABSL_ASSIGN_OR_RETURN(
      files[absl::StrCat(op.name, ".svg")],
      DrawFigure(op, example.input, example.args, example.varied));
  files[absl::StrCat(op.name, ".md")] = absl::StrCat(
      "# ", op.name, "\n\n", Plain(op.summary),
      "\n\n![The input and output of ", op.name, "](", op.name, ".svg)\n\n",
      WrapText(Plain(op.details), 0), "\n## Parameters\n\n",
      ParamTable(op.describe_params()), "\n## Dtypes\n\n",
      WrapText(Plain(op.dtypes), 0), "\n## Example\n\n```pycon\n",
      PythonSession(op, example, output),
      "```\n\nThe same from the shell, with `x` saved as `x.npy`:\n\n```sh\n",
      ShellLine(op, example), "```\n");
  return absl::OkStatus();
}

std::string Index(absl::Span<const Operator* const> operators) {
  std::string page =
      "# Operators\n\n"
      "Each runs from C++ (`headrace/kernels/`), from Python and from the "
      "shell, on any\n"
      "strides and alignment. [Exactness](../exactness.md) lists where one "
      "departs from\n"
      "its reference. The [steps of a transform](steps.md) have a page of "
      "their own.\n\n"
      "| Operator | Does |\n|---|---|\n";
  for (const Operator* op : operators)
    absl::StrAppend(&page, "| [", op->name, "](", op->name, ".md) | ",
                    Plain(op->summary), " |\n");
  absl::StrAppend(
      &page,
      "\n`headrace op NAME IN.npy OUT.npy key=value ... --figure F.svg` draws "
      "a figure of\nyour own array, of up to ",
      kMostInputElements,
      " elements. An array parameter may name a file:\n`weights=w.npy`.\n");
  return page;
}

std::string StepsPage(absl::Span<const StepType* const> steps) {
  std::string page =
      "# Transform steps\n\nThe steps that [transform text](../transforms.md) "
      "can name.\n";
  std::string sections;
  for (const auto& [kind, title] :
       {std::pair(StepKind::kPlain, "Plain steps"),
        {StepKind::kRandom, "Random steps"},
        {StepKind::kMixing, "Steps that mix the samples of a batch"}}) {
    std::vector<std::string> links;
    absl::StrAppend(&sections, "\n## ", title, "\n");
    for (const StepType* step : steps) {
      if (step->kind != kind) continue;
      links.push_back(absl::StrCat("[", step->name, "](#", step->name, ")"));
      absl::StrAppend(&sections, "\n### ", step->name, "\n\n",
                      WrapText(Plain(step->summary), 0), "\n",
                      ParamTable(step->describe_params()));
    }
    absl::StrAppend(
        &page, "\n",
        WrapText(absl::StrCat(title, ": ", absl::StrJoin(links, ", "), "."),
                 0));
  }
  return page + sections;
}

}  // namespace

absl::StatusOr<std::map<std::string, std::string>> GeneratePages(
    absl::Span<const Operator* const> operators,
    absl::Span<const StepType* const> steps) {
  std::map<std::string, std::string> files = {{"README.md", Index(operators)},
                                              {"steps.md", StepsPage(steps)}};
  for (const Operator* op : operators)
    ABSL_RETURN_IF_ERROR(AddOperator(*op, files));
  for (auto& file : files) file.second.insert(0, kGeneratedMark);
  return files;
}

}  // namespace headrace::figures
