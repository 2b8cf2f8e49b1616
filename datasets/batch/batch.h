#ifndef HEADRACE_DATASETS_BATCH_BATCH_H_
#define HEADRACE_DATASETS_BATCH_BATCH_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/tensor.h"
#include "headrace/datasets/field.h"

namespace headrace {

// How a batch holds images and masks: as one tensor, for which they need one
// shape; as one tensor, padded at the bottom and right; or as a list.
enum class Collate { kStack, kPad, kList };

constexpr auto EnumNames(Collate) {
  return std::to_array<EnumName<Collate>>({{Collate::kStack, "stack"},
                                           {Collate::kPad, "pad"},
                                           {Collate::kList, "list"}});
}

// One field of a batch: one tensor, or a list with an entry for each row.
// Per-object fields and text are always lists.
struct BatchField {
  // Its name and role, and the format that its boxes now have.
  FieldInfo info;

  // [rows,...], or a list's entries one after another along the first axis,
  // such as [all objects,4]. Entries that may differ in other axes too, as
  // images under Collate::kList do, are flattened first.
  Tensor values;
  std::vector<std::string> texts;  // In place of `values`, for text.

  // Empty unless it is a list. Row i has those of `values` or `texts` from
  // offsets[i] up to offsets[i + 1], and unless it is text has shapes[i].
  std::vector<int64_t> offsets;
  std::vector<Shape> shapes;

  bool is_list() const { return !offsets.empty(); }

  // A view of one row of `values`.
  Tensor Row(int64_t row) const;
};

// Contiguous tensors with one row per sample. They belong to whoever holds
// them: the loader never touches them again.
struct Batch {
  // These share the values of the primary field and of the label, unless those
  // are lists.
  Tensor data;
  Tensor labels;
  Tensor indices;  // int64: the sample in each row.
  Tensor valid;    // bool: false for padding and for substitutes.

  // Every field, in order, and the positions of those two among them.
  std::vector<BatchField> fields;
  std::optional<size_t> primary, label;

  // int64 [rows,2]: the primary image's height and width before the batch
  // padded it, and as it was read. They are empty if there is no image.
  Tensor sizes;
  Tensor original_sizes;

  // Whether the transform's last step has made a model's inputs. The primary
  // field is then pixel_values, and the other inputs are the last fields. They
  // are joined as the model wants them, so they need not have a row per sample.
  bool has_model_inputs = false;

  // Points `data` and `labels` at their fields.
  void ShareFields();

  int64_t size() const { return indices.shape()[0]; }

  // One sample's fields, as views.
  std::vector<FieldValue> Row(int64_t row) const;

  // Null if there is no such field.
  const BatchField* Find(std::string_view name) const;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_BATCH_BATCH_H_
