#include "headrace/datasets/sources/image_field.h"

#include <algorithm>

#include "headrace/datasets/storage/file.h"

namespace headrace::internal {

// Scans seldom fill their range, so their top 8 bits may hold little or
// nothing.
absl::Status CheckDepth(const ImageOptions& options, const EncodedImage& first,
                        std::string_view name) {
  if (options.color || !first.is_gray_or_palette ||
      SizeOf(first.stored_dtype) == 1)
    return absl::OkStatus();
  return Marked(
      DataLoss(name, ": the first image is ", 8 * SizeOf(first.stored_dtype),
               "-bit grey (", NameOf(first.stored_dtype),
               "); color='unchanged' keeps all bits, and color='gray' or "
               "color='rgb' ",
               first.stored_dtype == DType::kUInt16 ? "keeps the top 8"
                                                    : "clips to 0..255"),
      Mistake::kField);
}

absl::StatusOr<FieldInfo> FieldOfImages(const ImageOptions& options,
                                        const FileList& files) {
  if (options.pages == Pages::kChannels && options.color != Color::kUnchanged)
    return InvalidArgument("pages='channels' needs color='unchanged'");
  FieldInfo field = {"image",
                     Role::kImage,
                     DType::kUInt8,
                     {ChannelsOf(options.color), kVaries, kVaries}};
  if (options.color && options.color != Color::kUnchanged) return field;
  constexpr int64_t kMostTries = 64;  // Some files may be bad.
  absl::Status failure;
  for (int64_t i = 0; i < std::min(files.size(), kMostTries); ++i) {
    const absl::StatusOr<Tensor> file = files.Fetch(i);
    if (IsMarked(file.status(), Mistake::kStorage)) {
      failure = file.status();
      break;
    }
    const absl::StatusOr<EncodedImage> image =
        file.ok() ? OpenImage(AsText(*file), options, files.Name(i))
                  : file.status();
    if (file.ok() && !image.ok() && !absl::IsDataLoss(image.status()))
      return image.status();
    failure.Update(image.status());
    if (!image.ok()) continue;
    ABSL_RETURN_IF_ERROR(CheckDepth(options, *image, files.Name(i)));
    field.dtype = image->spec.dtype;
    field.shape[0] = image->spec.channels();
    return field;
  }
  // RGB needs no file to show its bands, so each fault is left to its sample.
  if (options.color && !failure.ok()) return failure;
  return field;
}

}  // namespace headrace::internal
