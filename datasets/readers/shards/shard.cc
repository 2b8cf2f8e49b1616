#include "headrace/datasets/readers/shards/shard.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/archive/tar.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/codecs/intact/intact.h"
#include "headrace/datasets/storage/path.h"

namespace headrace::internal {
namespace {

// The length of the sample's key in a member's name, up to the dot before the
// field. Nullopt for a member that is hidden or has no field.
std::optional<size_t> KeyLength(std::string_view name) {
  const size_t base = name.rfind('/') + 1, dot = name.find('.', base);
  return dot == base || dot == std::string_view::npos ? std::nullopt
                                                      : std::optional(dot);
}

// WebDataset keeps metadata in top-level folders with names such as "__meta__".
bool IsPassedOver(const TarMember& member) {
  const std::string_view name = member.name,
                         top = name.substr(0, name.find('/'));
  if (!KeyLength(name) ||
      (top.size() >= 4 && top.starts_with("__") && top.ends_with("__")))
    return true;
  for (const std::string_view part : absl::StrSplit(name, '/')) {
    // A shard made from a hidden folder is still data.
    if (!part.starts_with('.') && IsLitter(part)) return true;
  }
  return false;
}

std::string_view KeyOf(const TarMember& member) {
  return std::string_view(member.name)
      .substr(0, KeyLength(member.name).value_or(0));
}
std::string_view FieldOf(const TarMember& member) {
  return std::string_view(member.name).substr(KeyOf(member).size() + 1);
}

// The sample's only member with the first of `endings` that it has.
absl::StatusOr<const TarMember*> FindField(
    absl::Span<const TarMember> sample, const WantedMembers::Endings& endings) {
  int64_t count = 0;
  for (size_t i = 0; count == 0 && i < (endings.empty() ? 2 : endings.size());
       ++i) {
    const auto matches = [&](const TarMember& member) {
      return endings.empty()
                 ? (i == 0 ? HasCommonImageExtension
                           : HasImageExtension)(member.name)
                 : absl::EqualsIgnoreCase(FieldOf(member), endings[i]);
    };
    count = std::ranges::count_if(sample, matches);
    if (count != 1) continue;
    const TarMember& member = *std::ranges::find_if(sample, matches);
    if (member.is_sparse) return SparseMember("the sample", member);
    return &member;
  }
  return DataLoss("the sample has ", count == 0 ? "no " : "more than one ",
                  endings.empty()
                      ? "image field"
                      : "field " + Quoted(absl::StrJoin(endings, ";")),
                  "; its fields are ",
                  absl::StrJoin(sample, ", ",
                                [](std::string* out, const TarMember& member) {
                                  *out += Quoted(FieldOf(member));
                                }),
                  count == 0 ? ", and a sample's members must be adjacent"
                  : endings.empty() ? ", and image_field chooses one"
                                    : "");
}

absl::StatusOr<int64_t> IntegerOf(const TarMember& member) {
  int64_t label = 0;
  if (absl::SimpleAtoi(member.content, &label)) return label;
  return DataLoss("the field ", Quoted(FieldOf(member)), " holds ",
                  std::ssize(member.content) == member.size
                      ? Quoted(member.content)
                      : absl::StrCat(member.size, " bytes"),
                  ", which is no integer");
}

}  // namespace

Shard::Shard(ShardFile file, ShardIndex index, const WantedMembers& wanted)
    : file_(std::move(file)),
      path_(Redacted(file_.name)),
      has_end_mark_(index.has_end_mark),
      files_each_(wanted.files.size()),
      integers_each_(wanted.integers.size()) {
  std::vector<TarMember>& members = index.members;
  std::erase_if(members, IsPassedOver);
  for (absl::Span<const TarMember> rest = members; !rest.empty();) {
    const std::string_view key = KeyOf(rest.front());
    const absl::Span<const TarMember> sample = rest.first(
        std::ranges::find_if(
            rest, [key](const TarMember& m) { return KeyOf(m) != key; }) -
        rest.begin());
    rest.remove_prefix(sample.size());

    absl::Status fault;
    const auto take = [&](const WantedMembers::Endings& endings) {
      const absl::StatusOr<const TarMember*> found = FindField(sample, endings);
      fault.Update(found.status());
      const TarMember* member = found.value_or(nullptr);
      extents_.push_back(
          member != nullptr
              ? Extent{member->offset, member->size, member->header_digest}
              : Extent{});
      return member;
    };
    for (const WantedMembers::Endings& endings : wanted.files) {
      const TarMember* member = take(endings);
      if (&endings == wanted.files.data())
        names_.Add(member != nullptr ? std::string_view(member->name) : key);
    }
    for (const WantedMembers::Endings& endings : wanted.integers) {
      const TarMember* member = take(endings);
      const absl::StatusOr<int64_t> number =
          member != nullptr ? IntegerOf(*member) : 0;
      integers_.push_back(number.value_or(0));
      fault.Update(number.status());
    }
    if (!fault.ok())
      faults_.emplace(size() - 1, WithContext(fault, SampleName(size() - 1)));
  }
  extents_.shrink_to_fit();
  integers_.shrink_to_fit();
}

std::string_view Shard::key(int64_t index) const {
  return names_[index].substr(
      0, KeyLength(names_[index]).value_or(std::string_view::npos));
}

std::string Shard::SampleName(int64_t index) const {
  return Printable(absl::StrCat(path_, ": ", names_[index]));
}

std::vector<Storage::Range> Shard::RangesOf(int64_t index) const {
  constexpr int64_t kWorthSkipping = 256 << 10;
  std::vector<Storage::Range> each, joined;
  for (const Extent& extent : ExtentsOf(index))
    each.push_back({extent.offset - kTarBlock, kTarBlock + extent.bytes});
  std::ranges::sort(each, {}, &Storage::Range::offset);
  for (const Storage::Range& range : each) {
    if (joined.empty() ||
        range.offset - joined.back().offset - joined.back().count >
            kWorthSkipping)
      joined.push_back(range);
    joined.back().count = std::max(
        joined.back().count, range.offset + range.count - joined.back().offset);
  }
  return joined;
}

absl::StatusOr<Tensor> Shard::Read(const Storage& storage, int64_t index,
                                   Storage::Range range) const {
  absl::StatusOr<Piece> piece = storage.Read(file_.tar_name, range);
  if (piece.ok() && piece->identity == file_.identity &&
      piece->bytes.size() == range.count)
    return std::move(piece->bytes);
  const bool is_gone = absl::IsNotFound(piece.status());
  if (IsUrl(file_.tar_name) && (piece.ok() || is_gone))
    return HasChanged(file_.name);
  // Whoever opens a shard after it has changed removes the older copy.
  const bool lost_copy = is_gone && file_.tar_name != file_.name;
  if (!piece.ok() && !lost_copy) return piece.status();
  return DataLoss(
      SampleName(index), ": the shard has changed since it was indexed",
      lost_copy ? ", or its inflated copy was deleted from the cache" : "",
      "; open the dataset again");
}

absl::StatusOr<Tensor> Shard::Fetch(const Storage& storage,
                                    int64_t index) const {
  if (const auto fault = faults_.find(index); fault != faults_.end())
    return fault->second;
  const std::vector<Storage::Range> ranges = RangesOf(index);
  if (ranges.size() == 1) return Read(storage, index, ranges[0]);
  GrowingBytes all;
  int64_t total = 0;
  for (const Storage::Range& range : ranges) {
    ABSL_ASSIGN_OR_RETURN(const Tensor part, Read(storage, index, range));
    ABSL_ASSIGN_OR_RETURN(std::byte* const room, all.Extend(range.count));
    std::copy_n(part.data(), range.count, room);
    total += range.count;
  }
  return std::move(all).Finish(DType::kUInt8, {total});
}

// A stale index might give another sample's image or label, without complaint.
absl::StatusOr<std::vector<Tensor>> Shard::Split(const Tensor& bytes,
                                                 int64_t index) const {
  const std::vector<Storage::Range> ranges = RangesOf(index);
  std::vector<Tensor> files;
  size_t integers = 0;
  for (const Extent& extent : ExtentsOf(index)) {
    int64_t at = 0;
    for (const Storage::Range& range : ranges)
      at += std::clamp<int64_t>(extent.offset - range.offset, 0, range.count);
    bool is_sound = at + extent.bytes <= bytes.size() &&
                    TarHeaderDigest(AsText(bytes).substr(
                        at - kTarBlock, kTarBlock)) == extent.header_digest;
    if (is_sound && files.size() < files_each_) {
      files.push_back(bytes.Slice(0, at, extent.bytes));
    } else if (int64_t stored = 0; is_sound) {
      is_sound =
          absl::SimpleAtoi(AsText(bytes).substr(at, extent.bytes), &stored) &&
          stored == integer(index, integers++);
    }
    if (!is_sound)
      return Marked(DataLoss(SampleName(index),
                             ": the shard is not as its index says. Run "
                             "`headrace index` again"),
                    Mistake::kStorage);
  }
  return files;
}

absl::Status ShardSet::OpenCache(const WantedMembers& wanted,
                                 const PhotoOptions& options) {
  if (!is_remote_) return absl::OkStatus();
  image_options_ = options.image;
  for (const WantedMembers::Endings& endings : wanted.files)
    is_encoded_.push_back(
        std::ranges::all_of(endings, [](const std::string& ending) {
          return HasImageExtension("a." + ending) || ending.ends_with("npy");
        }));
  Digest place, content;
  for (const auto* kind : {&wanted.files, &wanted.integers}) {
    for (const WantedMembers::Endings& endings : *kind)
      place.Add(absl::StrJoin(endings, ";"));
  }
  for (const Shard& shard : shards_) {
    place.Add(CanonicalPath(shard.file().name));
    content.Add(shard.file().identity).Add(shard.file().head_digest);
  }
  ABSL_ASSIGN_OR_RETURN(
      cache_,
      ByteCache::Open(options.cache_folder, place.value(), content.value(),
                      size_, options.remote.remote_cache_bytes));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Tensor>> ShardSet::Fetch(int64_t index) const {
  const Place place = Find(index);
  if (const auto kept = cache_.Find(index))
    return place.shard.Split(kept->bytes, place.index);
  ABSL_ASSIGN_OR_RETURN(const Tensor bytes,
                        place.shard.Fetch(*storage_, place.index));
  ABSL_ASSIGN_OR_RETURN(std::vector<Tensor> files,
                        place.shard.Split(bytes, place.index));
  cache_.Store(index, bytes, "", [&] {
    for (size_t i = 0; i < files.size(); ++i) {
      if (is_encoded_[i] && !IsIntact(files[i], image_options_)) return false;
    }
    return true;
  });
  return files;
}

// Threads that ask first each work it out, so that no fork can find a lock
// held.
bool ShardSet::KeysRepeat() const {
  if (keys_repeat_ == Answer::kUnknown) {
    std::vector<size_t> hashes;
    for (const Shard& shard : shards_) {
      for (int64_t i = 0; i < shard.size(); ++i)
        hashes.push_back(std::hash<std::string_view>()(shard.key(i)));
    }
    std::ranges::sort(hashes);
    keys_repeat_ = std::ranges::adjacent_find(hashes) == hashes.end()
                       ? Answer::kNo
                       : Answer::kYes;
  }
  return keys_repeat_ == Answer::kYes;
}

std::string ShardSet::Origin(int64_t index) const {
  const auto [shard, within] = Find(index);
  return KeysRepeat() ? absl::StrCat(shard.path(), "/", shard.key(within))
                      : std::string(shard.key(within));
}

}  // namespace headrace::internal
