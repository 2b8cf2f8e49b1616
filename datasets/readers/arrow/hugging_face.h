// What Hugging Face's `datasets` keeps about its columns in a table's metadata.

#ifndef HEADRACE_DATASETS_READERS_ARROW_HUGGING_FACE_H_
#define HEADRACE_DATASETS_READERS_ARROW_HUGGING_FACE_H_

#include <string>
#include <vector>

#include "headrace/datasets/readers/arrow/column.h"

namespace headrace::arrow {

struct Feature {
  std::vector<std::string> classes;  // The names of a ClassLabel.

  // Whether it is an Image that the library decodes, and so turns upright.
  bool is_decoded_image = false;
  std::string mode;  // The Pillow mode that it converts to, or empty.
};

// The feature of each column, which is blank if the table has none for it.
std::vector<Feature> FeaturesOf(const Table& table,
                                const std::vector<Column>& columns);

}  // namespace headrace::arrow

#endif  // HEADRACE_DATASETS_READERS_ARROW_HUGGING_FACE_H_
