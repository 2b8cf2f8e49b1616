#include "headrace/datasets/sources/mask_options.h"

#include <vector>

namespace headrace {

absl::StatusOr<IdTable> ParamTraits<IdTable>::FromValue(const Value& value) {
  using Id = ParamTraits<int64_t>;
  IdTable table;
  if (const auto* dict = value.get<Value::Dict>()) {
    for (const auto& [key, item] : *dict) {
      ABSL_ASSIGN_OR_RETURN(const int64_t stored, Id::FromValue(key));
      ABSL_ASSIGN_OR_RETURN(table.ids[stored], Id::FromValue(item));
    }
    return table;
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> list,
                        ParamTraits<std::vector<int64_t>>::FromValue(value));
  for (const int64_t id : list) table.ids.emplace(table.ids.size(), id);
  return table;
}

}  // namespace headrace
