#include "headrace/datasets/readers/photos/shard.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/archive/gzip.h"
#include "headrace/datasets/codecs/archive/tar.h"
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

// The sample's only member with this field, or its only image if `field` is not
// given.
absl::StatusOr<const TarMember*> FindField(
    absl::Span<const TarMember> sample,
    const std::optional<std::string>& field) {
  const auto matches = [&field](const TarMember& member) {
    return field ? absl::EqualsIgnoreCase(FieldOf(member), *field)
                 : HasImageExtension(member.name);
  };
  const auto count = std::ranges::count_if(sample, matches);
  if (count == 1) {
    const TarMember& member = *std::ranges::find_if(sample, matches);
    if (member.is_sparse) return SparseMember("the sample", member);
    return &member;
  }
  return DataLoss("the sample has ", count == 0 ? "no " : "more than one ",
                  field ? "field " + Quoted(*field) : "image field",
                  "; its fields are ",
                  absl::StrJoin(sample, ", ",
                                [](std::string* out, const TarMember& member) {
                                  *out += Quoted(FieldOf(member));
                                }),
                  count == 0 ? ", and a sample's members must be adjacent"
                  : field    ? ""
                             : ", and image_field chooses one");
}

absl::StatusOr<int64_t> ReadClass(const InputFile& tar,
                                  absl::Span<const TarMember> sample,
                                  const std::optional<std::string>& field) {
  if (!field) return 0;
  ABSL_ASSIGN_OR_RETURN(const TarMember* member, FindField(sample, field));
  constexpr int64_t kLongest = 64;
  std::string text(std::min(member->size, kLongest), '\0');
  ABSL_RETURN_IF_ERROR(
      tar.ReadInto(member->offset, std::ssize(text), text.data()));
  int64_t label = 0;
  if (member->size <= kLongest && absl::SimpleAtoi(text, &label)) return label;
  return DataLoss("the field ", Quoted(*field), " holds ", Quoted(text),
                  ", which is no integer");
}

}  // namespace

absl::StatusOr<Shard> Shard::Open(const std::string& path,
                                  const TarShardsOptions& options,
                                  Copies copies) {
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
  ABSL_RETURN_IF_ERROR(shard.Index(file, options));
  return shard;
}

absl::Status Shard::Index(const InputFile& tar,
                          const TarShardsOptions& options) {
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

    const absl::StatusOr<const TarMember*> image =
        FindField(sample, options.image_field);
    const absl::StatusOr<int64_t> label =
        ReadClass(tar, sample, options.label_field);
    if (!label.ok() && !absl::IsDataLoss(label.status())) return label.status();
    names_.Add(image.ok() ? std::string_view((*image)->name) : key);
    samples_.push_back(
        image.ok() ? Sample{(*image)->offset, (*image)->size, label.value_or(0)}
                   : Sample{.label = label.value_or(0)});
    const absl::Status& fault = image.ok() ? label.status() : image.status();
    if (!fault.ok())
      faults_.emplace(size() - 1, WithContext(fault, SampleName(size() - 1)));
  }
  samples_.shrink_to_fit();
  return absl::OkStatus();
}

std::string_view Shard::key(int64_t index) const {
  return names_[index].substr(
      0, KeyLength(names_[index]).value_or(std::string_view::npos));
}

std::string Shard::SampleName(int64_t index) const {
  return Printable(absl::StrCat(path_, ": ", names_[index]));
}

absl::StatusOr<Tensor> Shard::Fetch(int64_t index) const {
  if (const auto fault = faults_.find(index); fault != faults_.end())
    return fault->second;
  absl::StatusOr<Tensor> bytes =
      ReadFileRange(tar_path_, samples_[index].offset, samples_[index].bytes);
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

}  // namespace headrace::internal
