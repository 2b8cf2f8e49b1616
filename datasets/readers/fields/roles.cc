#include "headrace/datasets/readers/fields/roles.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace headrace::internal {
namespace {

std::string_view GroupOf(std::string_view name) {
  return name.substr(0, name.rfind('.') + 1);
}

}  // namespace

std::optional<Role> RoleNamedBy(std::string_view name) {
  name.remove_prefix(GroupOf(name).size());
  for (const Role role :
       {Role::kImage, Role::kMask, Role::kBoxes, Role::kKeypoints}) {
    const std::string_view word = NameOf(role);
    for (const std::string_view form : {name, absl::StripSuffix(name, "s")}) {
      if (form == word || form.ends_with(absl::StrCat("_", word))) return role;
    }
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<FieldInfo>> FindRoles(
    absl::Span<const RoleClue> clues, const std::optional<NamedTexts>& given) {
  std::vector<FieldInfo> fields;
  for (const RoleClue& clue : clues) {
    FieldInfo& field = fields.emplace_back();
    field.name = clue.name;
    field.role = clue.can_be_geometry
                     ? RoleNamedBy(clue.name).value_or(clue.by_type)
                     : clue.by_type;
  }
  std::vector<bool> is_given(fields.size());
  for (const auto& [name, text] : given.value_or(NamedTexts())) {
    const auto field = std::ranges::find(fields, name, &FieldInfo::name);
    if (field == fields.end())
      return InvalidArgument("roles: there is no field ", Quoted(name));
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(text, ':');
    const absl::StatusOr<Role> role = ParseEnum<Role>(parts.first);
    const absl::StatusOr<BoxFormat> format =
        parts.second.empty() ? BoxFormat::kXyxy
                             : ParseEnum<BoxFormat>(parts.second);
    ABSL_RETURN_IF_ERROR(WithContext(
        role.ok() ? format.status() : role.status(), "roles: " + Quoted(name)));
    field->role = *role;
    field->format = *format;
    is_given[field - fields.begin()] = true;
  }
  const auto boxes = std::ranges::find(fields, Role::kBoxes, &FieldInfo::role);
  for (size_t i = 0; boxes != fields.end() && i < fields.size(); ++i) {
    const std::string& name = fields[i].name;
    const bool is_beside =
        GroupOf(name).empty()
            ? name == "labels" || name == "area" || name == "iscrowd"
            : GroupOf(name) == GroupOf(boxes->name);
    if (is_beside && clues[i].has_rows && !is_given[i] &&
        fields[i].role == Role::kArray)
      fields[i].role = Role::kPerObject;
  }
  return fields;
}

}  // namespace headrace::internal
