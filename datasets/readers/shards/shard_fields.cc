#include "headrace/datasets/readers/shards/shard_fields.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/sources/roles.h"

namespace headrace::internal {
namespace {

// One member of every sample.
class Members final : public FileList {
 public:
  Members(std::shared_ptr<const ShardSet> shards, size_t position,
          std::string endings, uint64_t fingerprint, uint64_t place)
      : shards_(std::move(shards)),
        position_(position),
        endings_(std::move(endings)),
        fingerprint_(Digest().Add(fingerprint).Add(endings_).value()),
        place_(Digest().Add(place).Add(endings_).value()) {}

  int64_t size() const override { return shards_->size(); }
  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    ABSL_ASSIGN_OR_RETURN(std::vector<Tensor> files, shards_->Fetch(index));
    return std::move(files[position_]);
  }
  std::pair<const Bundle*, size_t> bundle() const override {
    return {shards_.get(), position_};
  }
  bool is_remote() const override { return shards_->is_remote(); }
  std::string Origin(int64_t index) const override {
    const auto [shard, within] = shards_->Find(index);
    return position_ == 0
               ? absl::StrCat(shard.path(), ": ", shard.member(within))
               : absl::StrCat(shard.path(), ": ", shard.key(within), ".",
                              endings_);
  }
  uint64_t Fingerprint() const override { return fingerprint_; }
  uint64_t Place() const override { return place_; }

 private:
  const std::shared_ptr<const ShardSet> shards_;
  const size_t position_;
  const std::string endings_;
  const uint64_t fingerprint_, place_;
};

bool IsOneOf(std::string_view word,
             std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

ShardFields ShardFields::OfPair(const TarShardsOptions& options) {
  ShardFields pair;
  pair.wanted_.files.emplace_back();
  if (options.image_field)
    pair.wanted_.files[0].push_back(*options.image_field);
  if (options.label_field)
    pair.wanted_.integers.push_back({*options.label_field});
  pair.fields_ = {{"data", Role::kImage, Format::kImage, 0},
                  {"labels", Role::kArray, Format::kInteger, 0}};
  return pair;
}

absl::Status ShardFields::Add(const std::string& name,
                              const std::string& text) {
  const size_t colon = text.find(':');
  std::optional<Role> role;
  if (colon != std::string::npos) {
    ABSL_ASSIGN_OR_RETURN(role, ParseEnum<Role>(text.substr(0, colon)));
  }
  WantedMembers::Endings endings;
  std::optional<Format> format;
  for (const std::string_view part :
       absl::StrSplit(std::string_view(text).substr(colon + 1), ';')) {
    const std::string& ending = endings.emplace_back(
        absl::StripPrefix(absl::StripAsciiWhitespace(part), "."));
    const std::string last =
        absl::AsciiStrToLower(ending.substr(ending.rfind('.') + 1));
    Format found = role == Role::kText ? Format::kText : Format::kImage;
    if (last == "npy") {
      found = Format::kNpy;
    } else if (role != Role::kText &&
               IsOneOf(last, {"cls", "cls2", "id", "index"})) {
      found = Format::kInteger;
    } else if (IsOneOf(last, {"txt", "text", "json", "caption"})) {
      found = Format::kText;
    } else if (ending.empty() || (!role && !HasImageExtension("." + last))) {
      return InvalidArgument("the ending ", Quoted(ending),
                             " does not tell a role; give one, as in 'text:",
                             Printable(ending), "'");
    }
    if (std::exchange(format, found).value_or(found) != found)
      return InvalidArgument("the endings are of different kinds");
  }
  const Role plain = format == Format::kImage  ? Role::kImage
                     : format == Format::kText ? Role::kText
                                               : Role::kArray;
  const bool suits = format == Format::kNpy ? role != Role::kText
                                            : role.value_or(plain) == plain ||
                                                  (format == Format::kImage &&
                                                   role == Role::kMask);
  if (!suits)
    return InvalidArgument(Quoted(endings[0]), " cannot hold ", NameOf(*role));
  auto& wanted = format == Format::kInteger ? wanted_.integers : wanted_.files;
  fields_.push_back({name, role, *format, wanted.size()});
  wanted.push_back(std::move(endings));
  return absl::OkStatus();
}

absl::StatusOr<ShardFields> ShardFields::Parse(const NamedTexts& fields) {
  ShardFields parsed;
  for (const auto& [name, text] : fields)
    ABSL_RETURN_IF_ERROR(
        WithContext(parsed.Add(name, text), "fields: " + Quoted(name)));
  if (parsed.wanted_.files.empty())
    return InvalidArgument("fields needs an image, a text or an array");
  return parsed;
}

std::string ShardFields::EndingsOf(const Field& field) const {
  return absl::StrJoin(wanted_.files[field.position], ";");
}

absl::StatusOr<std::vector<FieldInfo>> ShardFields::FindRoles(
    absl::Span<const FileListPtr> files, bool strict) const {
  const bool has_one_picture =
      std::ranges::count(fields_, Format::kImage, &Field::format) == 1;
  const bool has_arrays =
      std::ranges::count(fields_, Format::kNpy, &Field::format) != 0;
  std::vector<RoleClue> clues;
  NamedTexts stated;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    RoleClue& clue = clues.emplace_back();
    clue.name = field.name;
    if (field.stated) stated.emplace_back(field.name, NameOf(*field.stated));
    if (field.format == Format::kText) clue.by_type = Role::kText;
    if (field.format == Format::kImage) {
      clue.by_type = Role::kImage;
      // A sole picture is compared with nothing, so it costs no request.
      if (has_one_picture && !has_arrays) continue;
      clue.DescribeFiles(files[i]->size(),
                         [&](int64_t index) { return files[i]->Fetch(index); });
    } else if (field.format == Format::kNpy) {
      absl::StatusOr<Tensor> first = files[i]->Fetch(0);
      if (first.ok()) first = ReadNpy(InputFile(field.name, *first));
      // A first array that is bad or empty leaves the role to the name.
      const bool is_known = first.ok() && first->size() != 0;
      clue.shape = is_known ? first->shape() : Shape(2, kVaries);
      if (is_known) clue.dtype = first->dtype();
    }
  }
  return internal::FindRoles(
      clues, stated, strict, [&](const std::string& name, Role role) {
        const Field& field = *std::ranges::find(fields_, name, &Field::name);
        return absl::StrCat("fields={..., ", Quoted(name), ": '", NameOf(role),
                            ":", Printable(EndingsOf(field)), "'}");
      });
}

absl::StatusOr<DatasetPtr> ShardFields::MakeDataset(
    std::shared_ptr<const ShardSet> shards, const TarShardsOptions& options,
    DatasetInfo info, uint64_t fingerprint, uint64_t place) const {
  std::vector<FileListPtr> members;
  for (const Field& field : fields_) {
    members.push_back(field.format == Format::kInteger
                          ? nullptr
                          : std::make_shared<Members>(shards, field.position,
                                                      EndingsOf(field),
                                                      fingerprint, place));
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<FieldInfo> roles,
                        FindRoles(members, options.strict_roles));
  const auto source_of = [&](const Field& field, const FileListPtr& files,
                             Role role) -> absl::StatusOr<FieldSourcePtr> {
    if (field.format == Format::kInteger) {
      // A pair without a label_field has the label 0.
      return IntegerSource(
          shards->size(),
          [shards, position = field.position,
           is_stored = !wanted_.integers.empty()](int64_t index) {
            const auto [shard, within] = shards->Find(index);
            return is_stored ? shard.integer(within, position) : 0;
          });
    }
    if (field.format == Format::kText) return TextSource(files);
    if (field.format == Format::kNpy)
      return NpySource(files, {.role = role}, options.masks);
    if (!FieldInfo{.role = role}.has_pixels())
      return InvalidArgument("an image file cannot hold ", NameOf(role));
    return role == Role::kMask ? MaskSource(files, options.masks,
                                            options.photos.image.max_pixels)
                               : ImageSource(files, options.photos);
  };
  std::vector<NamedSource> sources;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    absl::StatusOr<FieldSourcePtr> source =
        source_of(field, members[i], roles[i].role);
    if (!source.ok())
      return options.fields
                 ? WithContext(source.status(), Printable(field.name))
                 : source.status();
    sources.push_back({field.name, *std::move(source)});
  }
  info.dtype = options.photos.dtype;
  info.is_pair = !options.fields;
  Identity identity = {
      [shards](int64_t index) { return shards->Origin(index); }};
  if (info.is_pair)
    identity.fingerprint = [fingerprint](const Dataset&) {
      return fingerprint;
    };
  return MakeFieldDataset(std::move(sources), std::move(info),
                          std::move(identity));
}

}  // namespace headrace::internal
