// The roles of the columns or arrays of a file that does not state them.

#ifndef HEADRACE_DATASETS_READERS_FIELDS_ROLES_H_
#define HEADRACE_DATASETS_READERS_FIELDS_ROLES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "headrace/datasets/field.h"

namespace headrace::internal {

// A mask that went through an image's steps would be wrong without a word, so a
// name says as much as it can: "mask", "masks" and "object_mask" are masks.
std::optional<Role> RoleNamedBy(std::string_view name);

struct RoleClue {
  std::string name;
  Role by_type;
  bool can_be_geometry =
      false;              // It holds images, or arrays of two axes or more.
  bool has_rows = false;  // It holds arrays with a first axis.
};

// A name, a role and a box format for each. `given` has texts such as "mask"
// and "boxes:xywh". Beside boxes, labels, area, iscrowd and what shares their
// name's part before a dot are per object.
absl::StatusOr<std::vector<FieldInfo>> FindRoles(
    absl::Span<const RoleClue> clues, const std::optional<NamedTexts>& given);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_FIELDS_ROLES_H_
