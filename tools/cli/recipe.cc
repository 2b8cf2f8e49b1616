#include <string>

#include "absl/strings/str_join.h"
#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/tools/cli/commands.h"

namespace headrace::cli {
namespace {

struct Flags : PretrainedOptions {
  bool lists = false;

  void Declare(ParamList& list) {
    PretrainedOptions::Declare(list);
    list.Optional("list", lists,
                  "Name the image processors of transformers that are known.");
  }
};

absl::Status Run(const Flags& flags, Invocation& call) {
  if (flags.lists) {
    const std::string names = absl::StrJoin(KnownProcessors(), " ");
    call.report = {{"processors", names}};
    call.text = names + "\n";
    return absl::OkStatus();
  }
  if (call.operands.empty()) return InvalidArgument("name a model's folder");
  ABSL_ASSIGN_OR_RETURN(const Transform transform,
                        TransformFromPretrained(call.operands[0], flags));
  call.report = {{"transform", transform.ToString()}};
  call.text = transform.ToString() + "\n";
  return absl::OkStatus();
}

}  // namespace

Command RecipeCommand() {
  return MakeCommand<Flags, Run>(
      {"recipe", "FOLDER",
       "Prints the preprocessing of a model of transformers or timm, as a "
       "transform.",
       0, 1});
}

}  // namespace headrace::cli
