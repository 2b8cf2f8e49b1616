#ifndef HEADRACE_DATASETS_SOURCES_IMAGE_FIELD_H_
#define HEADRACE_DATASETS_SOURCES_IMAGE_FIELD_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/field.h"
#include "headrace/datasets/sources/file_list.h"

namespace headrace::internal {

// Returns what each of the image files decodes to. Unless the options' color
// settles that, it reads the header of the first good one.
absl::StatusOr<FieldInfo> FieldOfImages(const ImageOptions& options,
                                        const FileList& files);

// Fails if the default color would drop most bits of a dataset's `first` image.
absl::Status CheckDepth(const ImageOptions& options, const EncodedImage& first,
                        std::string_view name);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_IMAGE_FIELD_H_
