#include "headrace/datasets/batch/batch.h"

namespace headrace {

Tensor BatchField::Row(int64_t row) const {
  if (!is_list()) return values.Row(row);
  return values.View(
      shapes[row], RowMajorStrides(shapes[row], values.element_size()),
      values.size() == 0 ? 0 : offsets[row] * values.strides()[0]);
}

void Batch::ShareFields() {
  if (primary && !fields[*primary].is_list()) data = fields[*primary].values;
  if (label && !fields[*label].is_list()) labels = fields[*label].values;
}

std::vector<FieldValue> Batch::Row(int64_t row) const {
  std::vector<FieldValue> sample;
  for (const BatchField& field : fields) {
    FieldValue& value = sample.emplace_back(FieldValue{field.info});
    if (field.info.role == Role::kText) {
      value.texts.assign(field.texts.begin() + field.offsets[row],
                         field.texts.begin() + field.offsets[row + 1]);
    } else {
      value.tensor = field.Row(row);
    }
  }
  return sample;
}

const BatchField* Batch::Find(std::string_view name) const {
  for (const BatchField& field : fields) {
    if (field.info.name == name) return &field;
  }
  return nullptr;
}

}  // namespace headrace
