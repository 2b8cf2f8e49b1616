#include "datasets/transforms/image_inputs.h"

#include <utility>

#include "headrace/datasets/storage/storage.h"
#include "headrace/datasets/storage/url.h"
#include "headrace/kernels/simd/target.h"

namespace headrace::internal {
namespace {

absl::Status PutPixels(const Tensor& pixels, std::optional<bool> has_alpha,
                       const PreprocessOptions& options, SampleSlot& slot) {
  ABSL_ASSIGN_OR_RETURN(SampleView view, ImageView(pixels, options.layout));
  view.has_alpha = has_alpha;
  slot.Show(view);
  return absl::OkStatus();
}

absl::Status PutFile(std::string_view bytes, const PreprocessOptions& options,
                     SampleSlot& slot) {
  ABSL_ASSIGN_OR_RETURN(EncodedImage image,
                        headrace::OpenImage(bytes, options.image));
  slot.Defer(image.spec, std::move(image.pixels));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunOn(const ImageInput& input, const SamplePlan& plan,
                   const PreprocessOptions& options, const SampleKey& key,
                   Runner& runner, const RunOptions& run) {
  SampleSlot& slot = runner.slot();
  slot.Empty(1);
  absl::Status status;
  const auto* named = std::get_if<ImagePath>(&input);
  if (named != nullptr) {
    ABSL_ASSIGN_OR_RETURN(Tensor file, ReadFileOrUrl(named->path));
    slot.set_fetched({{std::move(file)}});
    status = PutFile(AsText(slot.fetched().files[0]), options, slot);
  } else if (const auto* file = std::get_if<ImageBytes>(&input)) {
    status = PutFile(file->bytes, options, slot);
  } else if (const auto* array = std::get_if<Tensor>(&input)) {
    status = PutPixels(*array, std::nullopt, options, slot);
  } else if (const auto* known = std::get_if<ImagePixels>(&input)) {
    status = PutPixels(known->pixels, known->has_alpha, options, slot);
  } else if (const auto* sample = std::get_if<ImageSample>(&input)) {
    status = sample->dataset->info().fields.size() == 1
                 ? sample->dataset->Load(sample->index, slot)
                 : InvalidArgument("the dataset must have one field");
  } else {
    status = std::get<absl::Status>(input);
    status.Update(InvalidArgument("expected an image, found an OK status"));
  }
  if (status.ok()) status = runner.Run(plan, key, run);
  return named == nullptr || status.ok()
             ? status
             : WithContext(status, Printable(Redacted(named->path)));
}

absl::StatusOr<SamplePlan> PlanFor(const Transform& transform,
                                   const PreprocessOptions& options,
                                   std::optional<DType> dtype) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_RETURN_IF_ERROR(CheckParams(options.image));
  ABSL_ASSIGN_OR_RETURN(SamplePlan plan,
                        SamplePlan::ForImage(transform, dtype));
  ABSL_RETURN_IF_ERROR(plan.RequireNoMixing());
  return plan;
}

absl::Status JoinErrors(std::vector<absl::Status>& statuses) {
  absl::Status all;
  for (size_t i = 0; i < statuses.size(); ++i) {
    if (statuses[i].ok()) continue;
    statuses[i] = WithContext(statuses[i], absl::StrCat("input ", i));
    all = all.ok()
              ? statuses[i]
              : absl::Status(all.code(), absl::StrCat(all.message(), "\n",
                                                      statuses[i].message()));
  }
  return all;
}

}  // namespace headrace::internal
