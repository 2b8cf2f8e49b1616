#ifndef HEADRACE_DATASETS_BATCH_BATCH_H_
#define HEADRACE_DATASETS_BATCH_BATCH_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "headrace/core/tensor.h"
#include "headrace/datasets/field.h"

namespace headrace {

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
  // The first image and the field named label or labels, if they are not lists.
  Tensor data;
  Tensor labels;
  Tensor indices;  // int64: the sample in each row.
  Tensor valid;    // bool: false for padding and for substitutes.

  // Every field, in order. A pair of data and label has "data" and "labels".
  std::vector<BatchField> fields;

  // int64 [rows,2]: the first image's height and width before the batch padded
  // it, and as it was read. A pair under Collate::kStack, without views, has
  // neither.
  Tensor sizes;
  Tensor original_sizes;

  int64_t size() const { return indices.shape()[0]; }

  // One sample's fields, as views.
  std::vector<FieldValue> Row(int64_t row) const;

  // Null if there is no such field.
  const BatchField* Find(std::string_view name) const;
};

// `auto [data, labels, indices, valid] = batch;` binds the first four members.
template <size_t kPosition, class B>
  requires std::is_same_v<std::remove_cvref_t<B>, Batch>
// NOLINTNEXTLINE(readability-identifier-naming): the language looks for it.
decltype(auto) get(B&& batch) {
  constexpr Tensor Batch::* kBound[] = {&Batch::data, &Batch::labels,
                                        &Batch::indices, &Batch::valid};
  return (std::forward<B>(batch).*kBound[kPosition]);
}

}  // namespace headrace

template <>
struct std::tuple_size<headrace::Batch> : std::integral_constant<size_t, 4> {};

template <size_t kPosition>
struct std::tuple_element<kPosition, headrace::Batch> {
  using type = headrace::Tensor;
};

#endif  // HEADRACE_DATASETS_BATCH_BATCH_H_
