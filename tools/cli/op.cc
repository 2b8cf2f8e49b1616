#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "headrace/core/threads.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/kernels/registry/registry.h"
#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/figures/figure.h"
#include "headrace/tools/cli/interrupt.h"
#include "headrace/tools/cli/picture_name.h"

namespace headrace::cli {
namespace {

struct Flags {
  std::optional<std::string> figure;
  std::optional<int> threads;

  void Declare(ParamList& list) {
    list.Optional("figure", figure,
                  "An SVG file to draw the input beside the output in. For "
                  "small arrays.");
    list.Optional("threads", threads,
                  "The most threads to use. None is one for each CPU.")
        .Between(1, kMaxThreads);
  }
};

const ParamDoc* FindParam(const std::vector<ParamDoc>& params,
                          std::string_view key) {
  const auto found = std::ranges::find_if(params, [&](const ParamDoc& doc) {
    return doc.name == key || (!key.empty() && doc.alias == key);
  });
  return found != params.end() ? &*found : nullptr;
}

// A list for a parameter of floats is float64, whether or not its numbers are
// written with a point. That decides the dtype of `quantile q=[0,1]`.
Value WithFloats(const Value& value) {
  const auto* list = value.get<Value::List>();
  if (list == nullptr) return value;
  Value::List items;
  for (const Value& item : *list) {
    const auto* whole = item.get<int64_t>();
    items.push_back(whole != nullptr ? Value(static_cast<double>(*whole))
                                     : WithFloats(item));
  }
  return items;
}

// A parameter that takes an array may name a .npy file.
absl::StatusOr<Args> ParseArgs(const std::vector<ParamDoc>& params,
                               absl::Span<const std::string> words) {
  Args args;
  for (const std::string& word : words) {
    const std::string key = word.substr(0, word.find('='));
    const ParamDoc* doc = FindParam(params, key);
    if (doc != nullptr && absl::StrContains(doc->type, "array") &&
        word.ends_with(".npy")) {
      ABSL_ASSIGN_OR_RETURN(Tensor array, ReadNpy(word.substr(key.size() + 1)));
      args.emplace_back(key, std::move(array));
    } else {
      ABSL_ASSIGN_OR_RETURN(args.emplace_back(), ParseAssignment(word));
      if (doc != nullptr && doc->type.starts_with("float | list[float]"))
        args.back().second = WithFloats(args.back().second);
    }
  }
  return args;
}

bool IsSameFile(const std::string& a, const std::string& b) {
  return CanonicalPath(a) == CanonicalPath(b);
}

absl::Status Run(const Flags& flags, Invocation& call) {
  ABSL_ASSIGN_OR_RETURN(const Operator* op, Operators().Find(call.operands[0]));
  const std::vector<ParamDoc> params = op->describe_params();
  const std::string& in = call.operands[1];
  const std::string& out = call.operands[2];
  if (absl::StrContains(out, '=') &&
      FindParam(params, out.substr(0, out.find('='))) != nullptr)
    return InvalidArgument("OUT.npy is missing before ", Quoted(out));
  if (flags.figure &&
      (IsSameFile(*flags.figure, in) || IsSameFile(*flags.figure, out)))
    return InvalidArgument("--figure ", Quoted(*flags.figure),
                           " would replace an array");
  if (flags.figure)
    ABSL_RETURN_IF_ERROR(CheckPictureName("--figure", *flags.figure, ".svg"));
  if (flags.threads) ABSL_RETURN_IF_ERROR(SetNumThreads(*flags.threads));

  ABSL_ASSIGN_OR_RETURN(
      const Args args,
      ParseArgs(params, absl::MakeConstSpan(call.operands).subspan(3)));
  ABSL_ASSIGN_OR_RETURN(const Tensor input, ReadNpy(in));
  ABSL_ASSIGN_OR_RETURN(const Tensor output, op->run(input, args));

  // The figure is synced to disk before the array is written, and renamed only
  // afterwards, so that a failure leaves neither file.
  const DeferredInterrupt interrupt;
  std::optional<OutputFile> figure;
  if (flags.figure) {
    ABSL_ASSIGN_OR_RETURN(const std::string svg,
                          figures::DrawFigure(*op, input, args));
    ABSL_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(*flags.figure));
    ABSL_RETURN_IF_ERROR(file.Write(svg));
    ABSL_RETURN_IF_ERROR(file.Finish());
    figure.emplace(std::move(file));
  }
  ABSL_RETURN_IF_ERROR(WriteNpy(out, output));
  if (figure) ABSL_RETURN_IF_ERROR(figure->Commit());

  call.report = {{"output", out},
                 {"shape", ListOf(output.shape())},
                 {"dtype", NameOf(output.dtype())}};
  if (figure) call.report.emplace_back("figure", *flags.figure);
  return absl::OkStatus();
}

}  // namespace

Command OpCommand() {
  return MakeCommand<Flags, Run>(
      {"op", "NAME IN.npy OUT.npy [KEY=VALUE...]",
       "Runs one operator on a .npy file; `ops NAME` lists its keys.", 3,
       std::numeric_limits<size_t>::max()});
}

}  // namespace headrace::cli
