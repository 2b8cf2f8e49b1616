#include "headrace/datasets/transforms/presets/pretrained.h"

#include <filesystem>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/codecs/text/encoding.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/transforms/presets/libraries.h"
#include "headrace/datasets/transforms/presets/processors.h"

namespace headrace {
namespace {

using presets::Config;

// None if there is no such file.
absl::StatusOr<std::optional<Config>> ReadConfig(const std::string& path) {
  constexpr int64_t kMostBytes = 64 << 20;
  const absl::StatusOr<InputFile> file = InputFile::Open(path);
  if (absl::IsNotFound(file.status())) return std::nullopt;
  ABSL_RETURN_IF_ERROR(file.status());
  if (file->size() > kMostBytes)
    return DataLoss(file->name(), ": a config has at most ", kMostBytes,
                    " bytes");
  ABSL_ASSIGN_OR_RETURN(const Tensor json, file->ReadAll());
  const absl::StatusOr<std::string> text = DecodeText(AsText(json));
  absl::StatusOr<Config> config =
      text.ok() ? Config::Parse(*text) : text.status();
  ABSL_RETURN_IF_ERROR(WithContext(config.status(), file->name()));
  return *std::move(config);
}

absl::StatusOr<Transform> Finish(const absl::StatusOr<std::vector<Call>>& calls,
                                 const std::string& path) {
  ABSL_RETURN_IF_ERROR(WithContext(calls.status(), Printable(path)));
  absl::StatusOr<Transform> transform = Transform::Parse(
      absl::StrJoin(*calls, " | ", [](std::string* out, const Call& call) {
        *out += FormatCall(call.name, call.args);
      }));
  ABSL_RETURN_IF_ERROR(WithContext(transform.status(), Printable(path)));
  return transform;
}

absl::StatusOr<std::vector<Call>> StepsOf(Config config,
                                          const std::string& model_type,
                                          const PretrainedOptions& options) {
  const absl::StatusOr<Config> overrides =
      Config::Parse(options.overrides.value_or("{}"));
  ABSL_RETURN_IF_ERROR(WithContext(overrides.status(), "overrides"));
  return presets::TransformersSteps(
      std::move(config), model_type,
      {options.arithmetic.value_or(Arithmetic::kTorch), options.drops_alpha,
       options.torch},
      *overrides);
}

}  // namespace

// The files are tried in transformers' own order.
absl::StatusOr<Transform> TransformFromPretrained(
    const std::string& folder, const PretrainedOptions& options) {
  std::string path = folder + "/config.json";
  ABSL_ASSIGN_OR_RETURN(std::optional<Config> model, ReadConfig(path));
  std::optional<Config> timm =
      model ? Config::Of(model->TakeValue("pretrained_cfg")) : std::nullopt;
  if (!timm && model && model->left().contains("architecture") &&
      model->left().contains("input_size"))
    timm = model;
  if (timm && options.overrides)
    return InvalidArgument("a timm model takes no overrides");
  if (timm)
    return Finish(
        presets::TimmSteps(*std::move(timm),
                           options.arithmetic.value_or(options.pillow),
                           options.use_test_size),
        path);

  path = folder + "/processor_config.json";
  ABSL_ASSIGN_OR_RETURN(std::optional<Config> config, ReadConfig(path));
  if (config) config = Config::Of(config->TakeValue("image_processor"));
  if (!config) {
    path = folder + "/preprocessor_config.json";
    ABSL_ASSIGN_OR_RETURN(config, ReadConfig(path));
  }
  if (std::error_code unused;
      !config && !std::filesystem::is_directory(ExpandHome(folder), unused))
    return absl::NotFoundError(
        absl::StrCat(Printable(folder),
                     ": there is no such folder, to hold a model's configs"));
  if (!config) {
    return absl::NotFoundError(absl::StrCat(
        Printable(folder),
        ": it has no preprocessor_config.json, and no config.json of timm's"));
  }
  const std::string model_type =
      model ? model->Take<std::string>("model_type").value_or("") : "";
  return Finish(StepsOf(*std::move(config), model_type, options), path);
}

absl::StatusOr<Transform> TransformFromConfig(
    std::string_view json, const PretrainedOptions& options) {
  ABSL_ASSIGN_OR_RETURN(Config config, Config::Parse(json));
  return Finish(StepsOf(std::move(config), "", options), "config");
}

std::vector<std::string_view> KnownProcessors() {
  std::vector<std::string_view> names;
  for (const presets::Processor& processor : presets::Processors())
    names.push_back(processor.name);
  return names;
}

}  // namespace headrace
