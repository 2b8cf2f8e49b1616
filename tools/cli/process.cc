#include <optional>
#include <string>
#include <vector>

#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/datasets/transforms/process.h"
#include "headrace/tools/cli/commands.h"

namespace headrace::cli {

namespace {

struct Flags : PretrainedOptions {
  std::optional<std::string> out;
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    list.Optional(
        "out", out,
        "A folder for one .npy file of each tensor. It is made if need be.");
    list.Optional("dtype", dtype, "What pixel_values is cast to.");
    PretrainedOptions::Declare(list);
  }
};

absl::Status Run(const Flags& flags, Invocation& call) {
  ABSL_ASSIGN_OR_RETURN(const Transform transform,
                        TransformFromPretrained(call.operands[0], flags));
  std::vector<ImageInput> images;
  for (size_t i = 1; i < call.operands.size(); ++i)
    images.emplace_back(ImagePath{call.operands[i]});
  ABSL_ASSIGN_OR_RETURN(const ModelInputs inputs,
                        Process(transform, images, {.dtype = flags.dtype}));
  if (flags.out) ABSL_RETURN_IF_ERROR(MakeFolder(*flags.out));
  for (const ModelInput& input : inputs.outputs) {
    if (flags.out)
      ABSL_RETURN_IF_ERROR(
          WriteNpy(*flags.out + "/" + input.name + ".npy", input.tensor));
    call.report.emplace_back(input.name, Describe(input.dtype, input.shape));
  }
  return absl::OkStatus();
}

}  // namespace

Command ProcessCommand() {
  return MakeCommand<Flags, Run>({"process", "FOLDER IMAGE...",
                                  "Makes the tensors that a model's image "
                                  "processor gives for some images.",
                                  2, SIZE_MAX});
}

}  // namespace headrace::cli
