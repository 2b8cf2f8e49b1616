#include "absl/strings/ascii.h"
#include "headrace/core/wrap_text.h"
#include "headrace/datasets/readers/source.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/kernels/registry/registry.h"
#include "headrace/tools/cli/commands.h"

namespace headrace::cli {
namespace {

// Operators, steps and readers each have their own namespace, so one name may
// be in all three.
struct Entry {
  std::string_view group, name, summary;
  std::string details;
  std::vector<ParamDoc> params;
};

std::vector<Entry> AllEntries() {
  std::vector<Entry> entries;
  for (const Operator* op : Operators().All()) {
    entries.push_back({"operator", op->name, op->summary,
                       absl::StrCat(op->details, "\n\nDtypes: ", op->dtypes),
                       op->describe_params()});
  }
  for (const StepType* step : Steps().All())
    entries.push_back(
        {"step", step->name, step->summary, "", step->describe_params()});
  for (const Reader* reader : Readers().All())
    entries.push_back(
        {"kind", reader->name, reader->summary, "", reader->describe_params()});
  return entries;
}

Value::List ParamReports(const std::vector<ParamDoc>& params) {
  Value::List list;
  for (const ParamDoc& doc : params) {
    list.push_back(Report{{"name", doc.name},
                          {"type", doc.type},
                          {"required", doc.required},
                          {"default", doc.default_value},
                          {"range", doc.range},
                          {"choices", ListOf(doc.choices)},
                          {"help", doc.help}});
  }
  return list;
}

void List(Invocation& call) {
  const std::vector<Entry> entries = AllEntries();
  for (const std::string_view group : {"operator", "step", "kind"}) {
    Value::List rows;
    for (const Entry& entry : entries) {
      if (entry.group == group)
        rows.push_back(
            Report{{"name", entry.name}, {"summary", entry.summary}});
    }
    const std::string plural = absl::StrCat(group, "s");
    call.report.emplace_back(plural, rows);
    const std::string table = ToText({call.report.back()});
    absl::StrAppend(&call.text, call.text.empty() ? "" : "\n",
                    absl::AsciiStrToUpper(plural),
                    table.substr(table.find('\n')));
  }
}

absl::Status Document(const std::string& name, Invocation& call) {
  Value::List matches;
  for (const Entry& entry : AllEntries()) {
    if (entry.name != name) continue;
    matches.push_back(Report{{"group", entry.group},
                             {"name", entry.name},
                             {"summary", entry.summary},
                             {"details", entry.details},
                             {"parameters", ParamReports(entry.params)}});
    absl::StrAppend(
        &call.text, call.text.empty() ? "" : "\n", entry.group, " ", entry.name,
        ": ", entry.summary, "\n\n",
        entry.details.empty() ? "" : WrapText(entry.details, 0) + "\n",
        entry.params.empty() ? "It has no parameters.\n"
                             : FormatParamDocs(entry.params));
  }
  if (matches.empty())
    return InvalidArgument("no operator, step or kind is named ", Quoted(name),
                           "; `headrace ops` lists them");
  call.report = {{"entries", matches}};
  return absl::OkStatus();
}

absl::Status Run(const NoFlags&, Invocation& call) {
  if (!call.operands.empty()) return Document(call.operands[0], call);
  List(call);
  return absl::OkStatus();
}

}  // namespace

Command OpsCommand() {
  return MakeCommand<NoFlags, Run>(
      {"ops", "[NAME]",
       "Lists the operators, steps and kinds of source, or documents one.", 0,
       1});
}

}  // namespace headrace::cli
