// The one rule by which every reader finds its fields' roles: a stated role,
// else the words of the name, else the type of the values. A mask that is taken
// for an image is blended, and one that is taken for an array stays behind, so
// a field that may be a mask and that nothing explains is an error.

#ifndef HEADRACE_DATASETS_SOURCES_ROLES_H_
#define HEADRACE_DATASETS_SOURCES_ROLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "headrace/core/params.h"
#include "headrace/datasets/field.h"

namespace headrace::internal {

// What a reader knows of a field before it has a role.
struct RoleClue {
  std::string name;
  Role by_type = Role::kArray;  // kImage for pictures, kText or kArray.

  // These describe one sample, the same for each field. A picture is [C,H,W] or
  // [H,W,C]. A size that is not known is kVaries.
  DType dtype = DType::kUInt8;
  Shape shape;
  bool has_palette = false;

  // Sets them from an image file's header. A palette counts as one channel.
  // Returns false if the file is no image.
  bool DescribeFile(std::string_view file);

  // The same for the first good one of `count` files. A colour photo among the
  // first few makes the field one of colour, since some photos are grey.
  void DescribeFiles(
      int64_t count,
      absl::FunctionRef<absl::StatusOr<Tensor>(int64_t index)> fetch);
};

// Writes the argument by which a reader's caller gives a field a role.
using RoleArgument =
    absl::FunctionRef<std::string(const std::string& name, Role role)>;

// "roles={'name': 'mask'}".
std::string RolesOption(const std::string& name, Role role);

// A name, a role and a box format for each clue. `stated` has texts such as
// "mask" and "boxes:xywh". Beside boxes, labels, area, iscrowd and what shares
// their name's part before a dot are per object. Unless `strict`, only the last
// word of a name counts, and no field is refused.
absl::StatusOr<std::vector<FieldInfo>> FindRoles(
    absl::Span<const RoleClue> clues, const std::optional<NamedTexts>& stated,
    bool strict = true, RoleArgument argument = RolesOption);

// "object_mask" is a mask, and "image_embedding" is no image.
std::optional<Role> RoleOfLastWord(std::string_view name);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_ROLES_H_
