#include "headrace/tools/cli/cli.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <new>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/value_parser.h"
#include "headrace/core/version.h"
#include "headrace/kernels/simd/target.h"
#include "headrace/tools/cli/commands.h"

namespace headrace {
namespace {

using cli::Command;
using cli::Invocation;

std::vector<Command> AllCommands() {
  std::vector<Command> all;
  all.push_back(cli::InfoCommand());
  all.push_back(cli::OpsCommand());
  all.push_back(cli::OpCommand());
  all.push_back(cli::InspectCommand());
  all.push_back(cli::PreviewCommand());
  all.push_back(cli::ExportCommand());
  all.push_back(cli::BenchCommand());
  all.push_back(cli::CheckCommand());
  all.push_back(cli::DownloadCommand());
  all.push_back(cli::RecipeCommand());
  all.push_back(cli::ProcessCommand());
  all.push_back(cli::IndexCommand());
  return all;
}

std::string FlagName(std::string_view parameter) {
  return "--" + absl::StrReplaceAll(parameter, {{"_", "-"}});
}

std::string Overview() {
  std::string text = "usage: headrace COMMAND [FLAGS]\n\n";
  for (const Command& command : AllCommands()) {
    absl::StrAppendFormat(&text, "  %-9s %s\n", command.usage.name.view(),
                          command.usage.summary.view());
  }
  return text +
         "\nA SOURCE is KIND:PATH, such as mnist:data/mnist. `headrace ops` "
         "lists the kinds,\n"
         "and `headrace COMMAND --help` a command's flags.\n"
         "Exit status: 0 done, 1 bad data or I/O, 2 a wrong call.\n";
}

std::string UsageLine(const Command& command) {
  const std::string_view operands = command.usage.operands.view();
  return absl::StrCat("usage: headrace ", command.usage.name.view(),
                      operands.empty() ? "" : " ", operands, " [FLAGS]");
}

// Every flag that the command takes, spelled as on the command line.
std::vector<ParamDoc> AllFlags(const Command& command) {
  std::vector<ParamDoc> flags = command.flags;
  flags.insert(flags.end(), command.loader_flags.begin(),
               command.loader_flags.end());
  if (command.usage.takes_settings) {
    flags.push_back({.name = "set",
                     .type = "KEY=VALUE",
                     .help = "One of the reader's own options, which `headrace "
                             "ops KIND` lists. May be repeated."});
  }
  flags.push_back({.name = "json",
                   .type = "bool",
                   .default_value = false,
                   .help = "Print the result as JSON."});
  for (ParamDoc& flag : flags) flag.name = FlagName(flag.name);
  return flags;
}

std::string Help(const Command& command) {
  return absl::StrCat(UsageLine(command), "\n\n", command.usage.summary.view(),
                      "\n\n", FormatParamDocs(AllFlags(command)));
}

absl::Status AddFlag(const Command& command, const ParamDoc& flag,
                     const std::string& text, Invocation& call) {
  if (flag.name == "--set") {
    ABSL_ASSIGN_OR_RETURN(call.settings.emplace_back(), ParseAssignment(text));
    return absl::OkStatus();
  }
  const std::string key =
      absl::StrReplaceAll(flag.name.substr(2), {{"-", "_"}});
  const bool for_loader =
      std::ranges::count(command.loader_flags, key, &ParamDoc::name) != 0;
  (for_loader ? call.loader_flags : call.flags)
      .emplace_back(key, flag.type.starts_with("str")
                             ? text
                             : ParseValue(text).value_or(text));
  return absl::OkStatus();
}

absl::Status CheckOperands(const Command& command,
                           const std::vector<std::string>& operands) {
  if (operands.size() < command.usage.fewest_operands)
    return InvalidArgument("too few arguments; ", UsageLine(command));
  if (operands.size() <= command.usage.most_operands) return absl::OkStatus();
  const std::string& extra = operands[command.usage.most_operands];
  return InvalidArgument(
      "unexpected argument ", Quoted(extra), "; ",
      command.usage.takes_settings && absl::StrContains(extra, '=')
          ? "a reader's option needs --set before it"
          : UsageLine(command));
}

absl::Status ParseWords(const Command& command,
                        absl::Span<const std::string> words, Invocation& call) {
  const std::vector<ParamDoc> flags = AllFlags(command);
  bool only_operands = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (only_operands || !word.starts_with("--")) {
      call.operands.push_back(word);
      continue;
    }
    only_operands = word == "--";
    if (only_operands || word == "--json") continue;

    const std::string name = word.substr(0, word.find('='));
    if (name == "--json") return InvalidArgument("--json takes no value");
    const auto flag = std::ranges::find(flags, name, &ParamDoc::name);
    if (flag == flags.end()) {
      const auto append = [](std::string* out, const ParamDoc& doc) {
        *out += doc.name;
      };
      return InvalidArgument("unknown flag ", Quoted(name), "; the flags are ",
                             absl::StrJoin(flags, ", ", append));
    }
    std::string text = "true";
    if (name != word) {
      text = word.substr(name.size() + 1);
    } else if (flag->type != "bool") {
      if (++i == words.size() || words[i].starts_with("--"))
        return InvalidArgument(name, " needs a value");
      text = words[i];
    }
    ABSL_RETURN_IF_ERROR(AddFlag(command, *flag, text, call));
  }
  return CheckOperands(command, call.operands);
}

bool HasFlag(const std::vector<std::string>& args, std::string_view flag) {
  const auto end = std::ranges::find(args, "--");
  return std::find(args.begin(), end, flag) != end;
}

absl::Status Dispatch(const std::vector<std::string>& args, Invocation& call) {
  const bool wants_help =
      args[0] == "help" || HasFlag(args, "--help") || HasFlag(args, "-h");
  const std::string& name =
      args[0] == "help" && args.size() > 1 ? args[1] : args[0];
  if (name == "--version") {
    call.text = absl::StrCat("headrace ", kVersion, "\n");
    return absl::OkStatus();
  }
  if (name == "help" || name == "--help" || name == "-h") {
    call.text = Overview();
    return absl::OkStatus();
  }
  std::vector<std::string_view> names;
  for (const Command& command : AllCommands()) {
    names.push_back(command.usage.name.view());
    if (names.back() != name) continue;
    if (wants_help) {
      call.text = Help(command);
      return absl::OkStatus();
    }
    ABSL_RETURN_IF_ERROR(InitSimd());
    ABSL_RETURN_IF_ERROR(
        ParseWords(command, absl::MakeConstSpan(args).subspan(1), call));
    return command.run(call);
  }
  return InvalidArgument("unknown command ", Quoted(name),
                         "; the commands are ", absl::StrJoin(names, ", "));
}

}  // namespace

int RunCli(const std::vector<std::string>& args) {
  if (args.empty()) {
    std::fputs(Overview().c_str(), stderr);
    return 2;
  }
  Invocation call;
  absl::Status status;
  try {
    status = Dispatch(args, call);
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("out of memory");
  } catch (const internal::Interrupted& error) {
    status = absl::CancelledError(error.what());
  }

  const bool json =
      HasFlag(args, "--json") && (!status.ok() || !call.report.empty());
  if (json && !status.ok()) call.report.emplace_back("error", status.message());
  const std::string output = json                ? cli::ToJson(call.report)
                             : call.text.empty() ? cli::ToText(call.report)
                                                 : call.text;
  if (std::fwrite(output.data(), 1, output.size(), stdout) != output.size() ||
      std::fflush(stdout) != 0) {
    status.Update(absl::UnavailableError(
        absl::ErrnoToStatus(errno, "cannot write the output").message()));
  }
  if (status.ok()) return 0;
  // A message may span lines, but other control characters are escaped, so that
  // a file name in it cannot control the terminal.
  std::string message = "headrace: ";
  for (const std::string_view line : absl::StrSplit(status.message(), '\n'))
    message += Printable(line) + "\n";
  std::fputs(message.c_str(), stderr);
  return absl::IsInvalidArgument(status) ? 2 : 1;
}

}  // namespace headrace
