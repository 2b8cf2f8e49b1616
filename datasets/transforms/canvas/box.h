// Boxes in float32, with torchvision's operations in its order.

#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_BOX_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_BOX_H_

#include "headrace/datasets/field.h"

namespace headrace::internal {

inline Box ToCorners(Box box, BoxFormat from) {
  for (int axis = 0; axis < 2 && from != BoxFormat::kXyxy; ++axis) {
    if (from == BoxFormat::kCxcywh) box[axis] -= box[axis + 2] / 2;
    box[axis + 2] += box[axis];
  }
  return box;
}

inline Box FromCorners(Box box, BoxFormat to) {
  for (int axis = 0; axis < 2 && to != BoxFormat::kXyxy; ++axis) {
    box[axis + 2] -= box[axis];
    if (to == BoxFormat::kCxcywh)
      box[axis] = (box[axis] * 2 + box[axis + 2]) / 2;
  }
  return box;
}

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_BOX_H_
