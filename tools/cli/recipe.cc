#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/tools/cli/commands.h"

namespace headrace::cli {
namespace {

absl::Status Run(const PretrainedOptions& flags, Invocation& call) {
  ABSL_ASSIGN_OR_RETURN(const Transform transform,
                        TransformFromPretrained(call.operands[0], flags));
  call.report = {{"transform", transform.ToString()}};
  call.text = transform.ToString() + "\n";
  return absl::OkStatus();
}

}  // namespace

Command RecipeCommand() {
  return MakeCommand<PretrainedOptions, Run>(
      {"recipe", "FOLDER",
       "Prints the preprocessing of a model of transformers or timm, as a "
       "transform.",
       1, 1});
}

}  // namespace headrace::cli
