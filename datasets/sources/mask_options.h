#ifndef HEADRACE_DATASETS_SOURCES_MASK_OPTIONS_H_
#define HEADRACE_DATASETS_SOURCES_MASK_OPTIONS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "headrace/core/params.h"

namespace headrace {

// From the id that a mask stores to the one that a model is to learn.
struct IdTable {
  std::map<int64_t, int64_t> ids;
};

// A dict, or a list in which entry i is the new id of i.
template <>
struct ParamTraits<IdTable> {
  static std::string TypeName() { return "dict[int, int] | list[int]"; }
  static absl::StatusOr<IdTable> FromValue(const Value& value);
  static Value ToValue(const IdTable& field) {
    return Value::Dict(field.ids.begin(), field.ids.end());
  }
};

struct MaskOptions {
  double fill = 0;
  std::optional<DType> dtype;
  std::optional<IdTable> ids;
  std::optional<int64_t> other_ids;
  std::optional<double> threshold;
  bool allow_lossy = false;

  void Declare(ParamList& list, bool keyword_only = false) {
    const auto place = [keyword_only](ParamList::Field& field) {
      if (keyword_only) field.KeywordOnly();
    };
    place(list.Optional("fill", fill,
                        "What a mask holds where a step or a batch adds a "
                        "border, such as the id that the loss ignores."));
    place(list.Optional("mask_dtype", dtype,
                        "The dtype of masks. A value that it cannot hold is an "
                        "error. None means uint8, or for arrays their own."));
    place(list.Optional("ids", ids, "The new id of each that masks store."));
    place(
        list.Optional("other_ids", other_ids,
                      "The new id of those that ids lacks. None makes them an "
                      "error."));
    list.Optional("threshold", threshold,
                  "For masks of two classes, such as JPEG files: values of at "
                  "least this become 1, and the others 0, before ids applies.")
        .Between(-1e300, 1e300)
        .KeywordOnly();
    list.Optional("allow_lossy", allow_lossy,
                  "With no threshold, take the values of a lossy file for ids, "
                  "even those that its compression made up.")
        .KeywordOnly();
  }
};

inline void DeclareStrictRoles(ParamList& list, bool& strict_roles) {
  list.Optional("strict_roles", strict_roles,
                "False takes a role from a name's last word or else from the "
                "type, also for a field that may be a mask.")
      .KeywordOnly();
}

}  // namespace headrace

#endif  // HEADRACE_DATASETS_SOURCES_MASK_OPTIONS_H_
