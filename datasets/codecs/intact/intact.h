#ifndef HEADRACE_DATASETS_CODECS_INTACT_INTACT_H_
#define HEADRACE_DATASETS_CODECS_INTACT_INTACT_H_

#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/storage/sniff.h"

namespace headrace::internal {

// Whether `file` is an image or a NumPy array that decodes to its end.
inline bool IsIntact(const Tensor& file, ImageOptions options) {
  options.draft = 1;  // A JPEG's faults show at any scale.
  return Sniff(AsText(file)).content == Content::kNpy
             ? ReadNpy(InputFile("", file)).ok()
             : DecodeImage(AsText(file), options).ok();
}

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_INTACT_INTACT_H_
