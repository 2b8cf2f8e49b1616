#include "headrace/datasets/readers/photos/shard.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <optional>

#include <functional>
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/archive/gzip.h"
#include "headrace/datasets/codecs/archive/tar.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/codecs/sniff.h"
#include "headrace/datasets/storage/file_lock.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/path.h"

namespace headrace::internal {
namespace {

// Changes when the file is written or replaced.
absl::StatusOr<uint64_t> StampOf(const std::string& path) {
  struct stat facts;
  if (stat(path.c_str(), &facts) != 0) return FileError(path, "open", errno);
  return Digest()
      .Add(facts.st_size)
      .Add(facts.st_mtim.tv_sec)
      .Add(facts.st_mtim.tv_nsec)
      .value();
}

// The path of the inflated copy, which only one process makes.
absl::StatusOr<std::string> InflateOnce(const std::string& path,
                                        const InputFile& packed,
                                        Shard::Copies copies) {
  // The last bytes of gzip data are a checksum of what it holds.
  const int64_t tail_bytes = std::min<int64_t>(packed.size(), 8);
  ABSL_ASSIGN_OR_RETURN(const Tensor tail,
                        packed.Read(packed.size() - tail_bytes, tail_bytes));
  ABSL_ASSIGN_OR_RETURN(const uint64_t stamp, StampOf(path));
  const absl::StatusOr<CacheSection>& section = copies();
  ABSL_RETURN_IF_ERROR(section.status());
  std::string copy = section->Entry(
      {Digest().Add(CanonicalPath(path)).value(), Digest().Add(path).value()},
      Digest().Add(stamp).Add(AsText(tail)).value(), "v1.tar");
  if (StampOf(copy).ok()) return copy;
  ABSL_ASSIGN_OR_RETURN(const FileLock lock, FileLock::Acquire(copy + ".lock"));
  if (StampOf(copy).ok()) return copy;
  ABSL_ASSIGN_OR_RETURN(OutputFile out,
                        OutputFile::Create(copy, /*already_tidied=*/true));
  ABSL_ASSIGN_OR_RETURN(const int64_t limit, InflatedLimit(packed.size()));
  ABSL_RETURN_IF_ERROR(CopyTar(
      *InflateStream(StreamOf(packed), Framing::kGzip, limit), out, limit));
  ABSL_RETURN_IF_ERROR(out.Commit());
  return copy;
}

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
  for (size_t i = 0; count == 0 && i < std::max<size_t>(endings.size(), 1);
       ++i) {
    const auto matches = [&](const TarMember& member) {
      return endings.empty()
                 ? HasImageExtension(member.name)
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

absl::StatusOr<int64_t> ReadInteger(const InputFile& tar,
                                    absl::Span<const TarMember> sample,
                                    const WantedMembers::Endings& endings) {
  ABSL_ASSIGN_OR_RETURN(const TarMember* member, FindField(sample, endings));
  constexpr int64_t kLongest = 64;
  std::string text(std::min(member->size, kLongest), '\0');
  ABSL_RETURN_IF_ERROR(
      tar.ReadInto(member->offset, std::ssize(text), text.data()));
  int64_t label = 0;
  if (member->size <= kLongest && absl::SimpleAtoi(text, &label)) return label;
  return DataLoss("the field ", Quoted(FieldOf(*member)), " holds ",
                  Quoted(text), ", which is no integer");
}

}  // namespace

absl::StatusOr<Shard> Shard::Open(const std::string& path,
                                  const WantedMembers& wanted, Copies copies) {
  Shard shard;
  shard.path_ = shard.tar_path_ = AbsolutePath(path);
  ABSL_ASSIGN_OR_RETURN(shard.stamp_, StampOf(shard.path_));
  ABSL_ASSIGN_OR_RETURN(InputFile file, InputFile::Open(shard.path_));
  ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head(kSniffBytes));
  if (Sniff(head).content == Content::kGzip) {
    ABSL_ASSIGN_OR_RETURN(shard.tar_path_,
                          InflateOnce(shard.path_, file, copies));
    ABSL_ASSIGN_OR_RETURN(shard.stamp_, StampOf(shard.tar_path_));
    ABSL_ASSIGN_OR_RETURN(const InputFile inflated,
                          InputFile::Open(shard.tar_path_));
    ABSL_ASSIGN_OR_RETURN(file, inflated.Part(shard.path_, 0, inflated.size()));
  }
  ABSL_RETURN_IF_ERROR(shard.Index(file, wanted));
  return shard;
}

absl::Status Shard::Index(const InputFile& tar, const WantedMembers& wanted) {
  ABSL_ASSIGN_OR_RETURN(std::vector<TarMember> members,
                        IndexTar(tar, &has_end_mark_));
  std::erase_if(members, IsPassedOver);
  for (absl::Span<const TarMember> rest = members; !rest.empty();) {
    const std::string_view key = KeyOf(rest.front());
    const absl::Span<const TarMember> sample = rest.first(
        std::ranges::find_if(
            rest, [key](const TarMember& m) { return KeyOf(m) != key; }) -
        rest.begin());
    rest.remove_prefix(sample.size());

    absl::Status fault;
    for (const WantedMembers::Endings& endings : wanted.files) {
      const absl::StatusOr<const TarMember*> file = FindField(sample, endings);
      if (&endings == wanted.files.data())
        names_.Add(file.ok() ? std::string_view((*file)->name) : key);
      files_.push_back(file.ok() ? Extent{(*file)->offset, (*file)->size}
                                 : Extent{});
      fault.Update(file.status());
    }
    for (const WantedMembers::Endings& endings : wanted.integers) {
      const absl::StatusOr<int64_t> number = ReadInteger(tar, sample, endings);
      if (!number.ok() && !absl::IsDataLoss(number.status()))
        return number.status();
      integers_.push_back(number.value_or(0));
      fault.Update(number.status());
    }
    if (!fault.ok())
      faults_.emplace(size() - 1, WithContext(fault, SampleName(size() - 1)));
  }
  files_each_ = wanted.files.size();
  integers_each_ = wanted.integers.size();
  files_.shrink_to_fit();
  integers_.shrink_to_fit();
  return absl::OkStatus();
}

std::string_view Shard::key(int64_t index) const {
  return names_[index].substr(
      0, KeyLength(names_[index]).value_or(std::string_view::npos));
}

std::string Shard::SampleName(int64_t index) const {
  return Printable(absl::StrCat(path_, ": ", names_[index]));
}

absl::StatusOr<Tensor> Shard::Fetch(int64_t index, size_t which) const {
  if (const auto fault = faults_.find(index); fault != faults_.end())
    return fault->second;
  const Extent& extent = files_[index * files_each_ + which];
  absl::StatusOr<Tensor> bytes =
      ReadFileRange(tar_path_, extent.offset, extent.bytes);
  // If the shard has changed, the old offsets might give another sample's
  // image, which would decode without complaint.
  const absl::StatusOr<uint64_t> stamp = StampOf(tar_path_);
  if (stamp.ok() && *stamp != stamp_) {
    return DataLoss(
        SampleName(index),
        ": the shard has changed since it was indexed; open the dataset again");
  }
  // Whoever opens a shard after it has changed removes the older copy.
  if (absl::IsNotFound(bytes.status()) && tar_path_ != path_) {
    return DataLoss(
        SampleName(index),
        ": the shard has changed since it was indexed, or its inflated copy "
        "was deleted from the cache; open the dataset again");
  }
  return bytes;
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
