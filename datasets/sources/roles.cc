#include "headrace/datasets/sources/roles.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace::internal {
namespace {

std::string_view GroupOf(std::string_view name) {
  return name.substr(0, name.rfind('.') + 1);
}

// Whether `name` has one of `words`, or its plural. Digits, punctuation and a
// capital after a small letter part its words: "gtSeg_2" has gt and seg.
bool HasWord(std::string_view name,
             std::initializer_list<std::string_view> words) {
  std::string spaced;
  char before = 0;
  for (const char c : name) {
    if (absl::ascii_islower(std::exchange(before, c)) && absl::ascii_isupper(c))
      spaced += ' ';
    spaced += absl::ascii_isalpha(c) ? absl::ascii_tolower(c) : ' ';
  }
  for (const std::string_view word : absl::StrSplit(spaced, ' ')) {
    if (std::ranges::count(words, absl::StripSuffix(word, "s")) != 0)
      return true;
  }
  return false;
}

struct Picture {
  int64_t channels = kVaries, height = kVaries, width = kVaries;
};

// The shorter end of three axes is taken for the channels.
Picture PictureOf(const RoleClue& clue) {
  const Shape& shape = clue.shape;
  if (shape.size() == 2) return {1, shape[0], shape[1]};
  if (shape.size() != 3) return {};
  return shape[2] < shape[0] ? Picture{shape[2], shape[0], shape[1]}
                             : Picture{shape[0], shape[1], shape[2]};
}

// The values that an array has at each of an image's pixels, or 0 if it has
// another size.
int64_t ChannelsOver(const RoleClue& array, const Picture& image) {
  const Dims shape = array.shape;
  const Shape size = {image.height, image.width};
  if (image.height <= 0 || shape.size() < 2 || shape.size() > 3) return 0;
  if (shape.last(2) == Dims(size)) return shape.size() == 2 ? 1 : shape[0];
  return shape.first(2) == Dims(size) ? shape[2] : 0;
}

std::optional<Role> RoleOfName(const RoleClue& clue, bool strict,
                               const Picture& image) {
  const bool is_picture = clue.by_type == Role::kImage;
  if (!is_picture && (clue.by_type == Role::kText || clue.shape.size() < 2))
    return std::nullopt;
  const std::optional<Role> last = RoleOfLastWord(clue.name);
  if (!strict) return last;
  // The size tells a mask from polygons or scores that share its name.
  if (HasWord(clue.name, {"mask", "seg", "segmap", "segmask", "segmentation",
                          "semseg", "trimap"}) &&
      (is_picture || ChannelsOver(clue, image) != 0))
    return Role::kMask;
  const bool is_of_tokens =
      HasWord(clue.name, {"attention", "attn", "text", "token"});
  return last == Role::kMask && is_of_tokens ? std::nullopt : last;
}

// The image that the other fields are compared with: the first of colour, or
// else the first.
const RoleClue* FindMainImage(absl::Span<const RoleClue> clues,
                              absl::Span<const FieldInfo> fields) {
  const RoleClue* main = nullptr;
  for (size_t i = 0; i < clues.size(); ++i) {
    if (fields[i].role != Role::kImage) continue;
    if (PictureOf(clues[i]).channels >= 3) return &clues[i];
    if (main == nullptr) main = &clues[i];
  }
  return main;
}

// The role of a field that is neither stated nor named, or none if it may be a
// mask.
std::optional<Role> RoleBeside(const RoleClue& clue, const RoleClue& main) {
  const Picture image = PictureOf(main);
  const bool has_color = image.channels >= 3;
  if (clue.by_type == Role::kImage) {
    const bool is_label = HasWord(clue.name, {"label"});
    const bool is_named = HasWord(clue.name, {"image", "img", "photo"}) &&
                          !HasWord(clue.name, {"annotation", "gt", "truth"});
    const bool is_unlike = has_color || (clue.has_palette && !main.has_palette);
    return PictureOf(clue).channels == 1 &&
                   (is_label || (is_unlike && !is_named))
               ? std::nullopt
               : std::optional(Role::kImage);
  }
  const int64_t channels = ChannelsOver(clue, image);
  const bool is_like = clue.dtype == main.dtype && clue.shape == main.shape;
  if (channels == 3 && has_color && (clue.dtype == DType::kUInt8 || is_like))
    return Role::kImage;
  return (channels == 1 && has_color) || (channels != 0 && !IsFloat(clue.dtype))
             ? std::nullopt
             : std::optional(clue.by_type);
}

absl::Status State(FieldInfo& field, std::string_view text) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(text, ':');
  ABSL_ASSIGN_OR_RETURN(field.role, ParseEnum<Role>(parts.first));
  if (parts.second.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(field.format, ParseEnum<BoxFormat>(parts.second));
  return absl::OkStatus();
}

bool IsBesideBoxes(std::string_view name, std::string_view boxes) {
  return GroupOf(name).empty()
             ? name == "labels" || name == "area" || name == "iscrowd"
             : GroupOf(name) == GroupOf(boxes);
}

}  // namespace

bool RoleClue::DescribeFile(std::string_view file) {
  const DecoderOr decoder =
      OpenDecoder(file, INT64_MAX / 8, Reading::kFirstPage);
  if (!decoder.ok()) return false;
  const SampleSpec stored = (*decoder)->StoredSpec();
  dtype = stored.dtype;
  has_palette = (*decoder)->has_palette();
  shape = {stored.channels() <= 2 ? 1 : 3, stored.height(), stored.width()};
  return true;
}

void RoleClue::DescribeFiles(
    int64_t count, absl::FunctionRef<absl::StatusOr<Tensor>(int64_t)> fetch) {
  constexpr int64_t kMostTries = 8;
  bool is_described = false;
  for (int64_t i = 0; i < std::min(count, kMostTries); ++i) {
    const absl::StatusOr<Tensor> file = fetch(i);
    RoleClue later;
    RoleClue& described = is_described ? later : *this;
    if (!file.ok() || !described.DescribeFile(AsText(*file))) continue;
    is_described = true;
    if ((shape[0] = described.shape[0]) == 3) return;
  }
}

std::string RolesOption(const std::string& name, Role role) {
  return absl::StrCat("roles={", Quoted(name), ": '", NameOf(role), "'}");
}

std::optional<Role> RoleOfLastWord(std::string_view name) {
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
    absl::Span<const RoleClue> clues, const std::optional<NamedTexts>& stated,
    bool strict, RoleArgument argument) {
  std::vector<FieldInfo> fields(clues.size());
  for (size_t i = 0; i < clues.size(); ++i) {
    fields[i].name = clues[i].name;
    fields[i].role =
        RoleOfName(clues[i], strict, {}).value_or(clues[i].by_type);
  }
  std::vector<bool> is_stated(fields.size());
  for (const auto& [name, text] : stated.value_or(NamedTexts())) {
    const auto field = std::ranges::find(fields, name, &FieldInfo::name);
    if (field == fields.end())
      return InvalidArgument("roles: there is no field ", Quoted(name));
    ABSL_RETURN_IF_ERROR(
        WithContext(State(*field, text), "roles: " + Quoted(name)));
    is_stated[field - fields.begin()] = true;
  }
  const RoleClue* main = strict ? FindMainImage(clues, fields) : nullptr;
  const auto boxes = std::ranges::find(fields, Role::kBoxes, &FieldInfo::role);
  for (size_t i = 0; i < fields.size(); ++i) {
    const RoleClue& clue = clues[i];
    if (is_stated[i]) continue;
    if (main != nullptr && main != &clue) {
      std::optional<Role> role = RoleOfName(clue, strict, PictureOf(*main));
      // A picture named "gt_image" may be a mask all the same.
      if (!role || (role == Role::kImage && clue.by_type == Role::kImage))
        role = RoleBeside(clue, *main);
      if (!role) {
        return InvalidArgument(
            Quoted(clue.name), " may be a mask for the image ",
            Quoted(main->name), ", and its name does not tell. Give ",
            argument(clue.name, Role::kMask), " if it holds ids, or ",
            argument(clue.name, clue.by_type),
            clue.by_type == Role::kImage ? " if it is a picture"
                                         : " if no step is to move it");
      }
      fields[i].role = *role;
    }
    if (boxes != fields.end() && fields[i].role == Role::kArray &&
        !clue.shape.empty() && IsBesideBoxes(clue.name, boxes->name))
      fields[i].role = Role::kPerObject;
  }
  return fields;
}

}  // namespace headrace::internal
