#include "headrace/datasets/readers/shards/shard_file.h"

#include <sys/stat.h>

#include <algorithm>

#include "headrace/core/digest.h"
#include "headrace/core/warning.h"
#include "headrace/datasets/codecs/archive/gzip.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

uint64_t PlaceOf(const std::string& name) {
  return Digest().Add(CanonicalPath(name)).value();
}

// `tar --append` fills a shard's padding first, which keeps its size and head.
bool HasGrown(const std::string& path, const ShardIndex& index) {
  int64_t end = 0;
  for (const TarMember& member : index.members)
    end = std::max(end,
                   (member.offset + member.size + kTarBlock - 1) & -kTarBlock);
  absl::StatusOr<InputFile> rest = InputFile::Open(path);
  if (rest.ok()) rest = rest->Part("", end, index.size - end);
  const auto members = rest.ok() ? IndexTar(*rest) : rest.status();
  return members.ok() && !members->empty();
}

}  // namespace

const absl::StatusOr<CacheSection>& ShardOpener::Section(
    std::optional<absl::StatusOr<CacheSection>>& section, const char* name) {
  const std::lock_guard lock(mutex_);
  if (!section) section = CacheSection::Open(cache_folder_, name);
  return *section;
}

// The path of the inflated copy, which only one process makes.
absl::StatusOr<std::string> ShardOpener::InflateOnce(const std::string& name,
                                                     const Piece& head) {
  ABSL_ASSIGN_OR_RETURN(const InputFile packed, storage_.AsFile(name, head));
  // The last bytes of gzip data are a checksum of what it holds.
  const int64_t tail_bytes = std::min<int64_t>(packed.size(), 8);
  ABSL_ASSIGN_OR_RETURN(const Tensor tail,
                        packed.Read(packed.size() - tail_bytes, tail_bytes));
  const absl::StatusOr<CacheSection>& section = Section(copies_, "shards");
  ABSL_RETURN_IF_ERROR(section.status());
  std::string copy = section->Entry(
      PlaceOf(name), Digest().Add(head.identity).Add(AsText(tail)).value(),
      "v1.tar");
  ABSL_ASSIGN_OR_RETURN(const int64_t limit, InflatedLimit(packed.size()));
  ABSL_RETURN_IF_ERROR(MakeEntryOnce(
      copy, [&] { return Exists(copy); },
      [&](OutputFile& out) {
        return CopyTar(*InflateStream(StreamOf(packed), Framing::kGzip, limit),
                       out, limit);
      }));
  return copy;
}

absl::StatusOr<std::optional<ShardIndex>> ShardOpener::IndexBeside(
    const std::string& name, const Piece& head) {
  const absl::StatusOr<Piece> file =
      storage_.Read(WithEnding(name, kIndexEnding));
  // A bucket that may not be listed, and a signed URL, forbid what is missing.
  if (absl::IsUnavailable(file.status()) || absl::IsCancelled(file.status()))
    return file.status();
  if (!file.ok()) return std::nullopt;
  absl::StatusOr<ShardIndex> index = ShardIndex::Parse(AsText(file->bytes));
  if (index.ok() && index->IsOf(head) &&
      (IsUrl(name) || !HasGrown(name, *index)))
    return *std::move(index);
  // One message serves a thousand shards.
  const std::string folder = Redacted(name);
  Warn(
      absl::StrCat(Printable(folder.substr(0, folder.rfind('/') + 1)),
                   ": a shard is scanned in spite of its index: ",
                   index.ok() ? "the index is stale" : index.status().message(),
                   ". Run `headrace index` again"));
  return std::nullopt;
}

absl::StatusOr<ShardIndex> ShardOpener::CachedIndex(const ShardFile& file,
                                                    const Piece& head) {
  // A file's modification time can be put back, but not the time of its last
  // change.
  struct stat facts = {};
  if (!IsUrl(file.tar_name)) stat(file.tar_name.c_str(), &facts);
  const uint64_t version = Digest()
                               .Add(head.identity)
                               .Add(facts.st_ctim.tv_sec)
                               .Add(facts.st_ctim.tv_nsec)
                               .value();
  const auto scan = [&]() -> absl::StatusOr<ShardIndex> {
    ABSL_ASSIGN_OR_RETURN(InputFile tar, storage_.AsFile(file.tar_name, head));
    ABSL_ASSIGN_OR_RETURN(tar, tar.Part(Redacted(file.name), 0, tar.size()));
    return ShardIndex::Scan(tar, head);
  };
  std::optional<absl::StatusOr<ShardIndex>> index;
  if (const auto& section = Section(indices_, "indices"); section.ok()) {
    const std::string path =
        section->Entry(PlaceOf(file.name), version, "v1.index");
    const auto is_there = [&] {
      const absl::StatusOr<Tensor> bytes = ReadFile(path);
      absl::StatusOr<ShardIndex> kept =
          bytes.ok() ? ShardIndex::Parse(AsText(*bytes)) : bytes.status();
      if (kept.ok() && kept->IsOf(head)) index = std::move(kept);
      return index.has_value();
    };
    MakeEntryOnce(path, is_there, [&](OutputFile& out) {
      index = scan();
      out.SkipSync();
      return index->ok() ? out.Write((*index)->Serialize()) : index->status();
    }).IgnoreError();
  }
  // Without a cache that can be written, each opening scans.
  return index ? *std::move(index) : scan();
}

absl::StatusOr<std::pair<ShardFile, ShardIndex>> ShardOpener::Open(
    const std::string& name) {
  ShardFile file = {AbsolutePath(name), AbsolutePath(name)};
  ABSL_ASSIGN_OR_RETURN(Piece head,
                        storage_.Read(file.name, ShardIndex::kHead));
  std::optional<ShardIndex> index;
  if (Sniff(AsText(head.bytes)).content == Content::kGzip) {
    ABSL_ASSIGN_OR_RETURN(file.tar_name, InflateOnce(file.name, head));
    ABSL_ASSIGN_OR_RETURN(head,
                          storage_.Read(file.tar_name, ShardIndex::kHead));
  } else {
    ABSL_ASSIGN_OR_RETURN(index, IndexBeside(file.name, head));
  }
  if (!index) {
    ABSL_ASSIGN_OR_RETURN(index, CachedIndex(file, head));
  }
  file.identity = head.identity;
  file.head_digest = index->head_digest;
  return std::pair(std::move(file), *std::move(index));
}

}  // namespace headrace::internal
