#ifndef HEADRACE_DATASETS_READERS_PHOTOS_SIBLING_CLASSES_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_SIBLING_CLASSES_H_

#include <string>
#include <vector>

#include "headrace/core/status.h"
#include "headrace/datasets/readers/photos/folder_walk.h"

namespace headrace::internal {

// Fails if the folder `root` is a split whose training split has all of its
// sorted `classes` and more, so that a class would have two labels. The
// training split of "val" is "train", that of "seg_test" also "seg_train", and
// that of "val/images" is "train/images".
absl::Status CheckSiblingClasses(const std::string& root,
                                 const std::vector<std::string>& classes,
                                 const FolderLister& lister);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_SIBLING_CLASSES_H_
