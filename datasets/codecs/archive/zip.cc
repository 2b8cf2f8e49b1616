#include "headrace/datasets/codecs/archive/zip.h"

#include <libdeflate.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <string_view>
#include <utility>

#include "headrace/datasets/codecs/archive/gzip.h"
#include "headrace/datasets/storage/sniff.h"

namespace headrace {
namespace {

constexpr int64_t kEndBytes = 22;
constexpr int64_t kLocatorBytes = 20;
constexpr int64_t kEnd64Bytes = 56;
constexpr int64_t kEntryBytes = 46;
constexpr int64_t kLocalBytes = 30;
constexpr int64_t kLongestComment = 0xffff;
constexpr int64_t kSeeZip64 = 0xffffffff;
constexpr int kStored = 0;
constexpr int kDeflated = 8;

// Reads a little-endian field. A huge value is clamped to one that still fails
// every range check, but is small enough that sums cannot overflow.
int64_t Field(std::string_view record, size_t at, size_t size) {
  return std::min<uint64_t>(LittleEndian(record.substr(at, size)),
                            std::numeric_limits<int64_t>::max() / 4);
}

absl::Status Corrupt(const InputFile& archive) {
  return DataLoss(archive.name(), ": corrupt zip directory");
}

absl::StatusOr<Tensor> ReadDirectory(const InputFile& archive) {
  const int64_t tail_size =
      std::min(archive.size(), kLocatorBytes + kEndBytes + kLongestComment);
  ABSL_ASSIGN_OR_RETURN(const Tensor tail_bytes,
                        archive.Read(archive.size() - tail_size, tail_size));
  const std::string_view tail = AsText(tail_bytes);
  const size_t end = tail_size < kEndBytes
                         ? std::string_view::npos
                         : tail.rfind("PK\5\6", tail_size - kEndBytes);
  if (end == std::string_view::npos) {
    ABSL_ASSIGN_OR_RETURN(const std::string head, archive.Head(kSniffBytes));
    if (Sniff(head).content != Content::kZip)
      return WrongContent(archive.name(), "a zip archive", head);
    return DataLoss(archive.name(),
                    ": cut off: the zip archive has no directory");
  }
  if (end < kLocatorBytes ||
      !tail.substr(end - kLocatorBytes).starts_with("PK\6\7")) {
    return archive.Read(Field(tail, end + 16, 4), Field(tail, end + 12, 4));
  }
  ABSL_ASSIGN_OR_RETURN(
      const Tensor end64,
      archive.Read(Field(tail, end - kLocatorBytes + 8, 8), kEnd64Bytes));
  if (!AsText(end64).starts_with("PK\6\6")) return Corrupt(archive);
  return archive.Read(Field(AsText(end64), 48, 8), Field(AsText(end64), 40, 8));
}

// Extra field 1 holds the 64-bit form of each value that did not fit.
void ApplyZip64(std::string_view extra, ZipMember& member) {
  while (extra.size() >= 4) {
    std::string_view body = extra.substr(4, Field(extra, 2, 2));
    const bool is_zip64 = Field(extra, 0, 2) == 1;
    extra.remove_prefix(4 + body.size());
    for (int64_t* value :
         {&member.size, &member.packed_size, &member.header_offset}) {
      if (!is_zip64 || *value != kSeeZip64 || body.size() < 8) continue;
      *value = Field(body, 0, 8);
      body.remove_prefix(8);
    }
  }
}

std::string MethodName(int method) {
  switch (method) {
    case 9:
      return "Deflate64";
    case 12:
      return "bzip2";
    case 14:
      return "lzma";
    case 93:
      return "zstd";
    case 95:
      return "xz";
    default:
      return absl::StrCat("zip method ", method);
  }
}

class VerifiedStream final : public ByteStream {
 public:
  VerifiedStream(StreamPtr source, const ZipMember& member)
      : ByteStream(source->name()),
        source_(std::move(source)),
        left_(member.size),
        expected_crc_(member.crc) {}

 private:
  absl::StatusOr<int64_t> Produce(char* out, int64_t count) override {
    count = std::min(count, left_);
    ABSL_ASSIGN_OR_RETURN(const int64_t got, source_->Read(out, count));
    crc_ = libdeflate_crc32(crc_, out, got);
    left_ -= got;
    if (got < count || (left_ == 0 && crc_ != expected_crc_)) {
      return DataLoss(name(),
                      ": corrupt: its size or checksum is not what the zip "
                      "directory states");
    }
    return got;
  }

  const StreamPtr source_;
  int64_t left_;
  const uint32_t expected_crc_;
  uint32_t crc_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<ZipMember>> IndexZip(const InputFile& archive) {
  ABSL_ASSIGN_OR_RETURN(const Tensor directory, ReadDirectory(archive));
  std::vector<ZipMember> members;
  for (std::string_view entry = AsText(directory); !entry.empty();) {
    if (entry.size() < kEntryBytes || !entry.starts_with("PK\1\2"))
      return Corrupt(archive);
    const int64_t name_size = Field(entry, 28, 2),
                  extra_size = Field(entry, 30, 2);
    const int64_t entry_size =
        kEntryBytes + name_size + extra_size + Field(entry, 32, 2);
    if (entry_size > std::ssize(entry)) return Corrupt(archive);
    ZipMember member{.name = std::string(entry.substr(kEntryBytes, name_size)),
                     .header_offset = Field(entry, 42, 4),
                     .packed_size = Field(entry, 20, 4),
                     .size = Field(entry, 24, 4),
                     .crc = static_cast<uint32_t>(Field(entry, 16, 4)),
                     .method = static_cast<int>(Field(entry, 10, 2)),
                     .encrypted = (entry[8] & 1) != 0};
    ApplyZip64(entry.substr(kEntryBytes + name_size, extra_size), member);
    // PowerShell writes backslashes.
    std::ranges::replace(member.name, '\\', '/');
    if (!member.name.ends_with('/')) members.push_back(std::move(member));
    entry.remove_prefix(entry_size);
  }
  return members;
}

absl::StatusOr<StreamPtr> OpenZipMember(const InputFile& archive,
                                        const ZipMember& member) {
  const std::string name =
      absl::StrCat(archive.name(), "/", Printable(member.name));
  if (member.encrypted)
    return DataLoss(name, ": it is encrypted; unpack it first");
  if (member.method != kStored && member.method != kDeflated) {
    return DataLoss(name, ": it is compressed with ", MethodName(member.method),
                    ", which is not read; unpack it first");
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t limit, InflatedLimit(archive.size()));
  if (member.size > limit) return PastInflatedLimit(name, limit);
  if (member.size / kDeflatesBestRatio > member.packed_size)
    return Corrupt(archive);

  ABSL_ASSIGN_OR_RETURN(const Tensor local_bytes,
                        archive.Read(member.header_offset, kLocalBytes));
  const std::string_view local = AsText(local_bytes);
  if (!local.starts_with("PK\3\4")) return Corrupt(archive);
  const int64_t start = member.header_offset + kLocalBytes +
                        Field(local, 26, 2) + Field(local, 28, 2);
  ABSL_ASSIGN_OR_RETURN(InputFile packed,
                        archive.Part(name, start, member.packed_size));
  StreamPtr stream = StreamOf(std::move(packed));
  if (member.method == kDeflated)
    stream = InflateStream(std::move(stream), Framing::kBare, limit);
  return std::make_unique<VerifiedStream>(std::move(stream), member);
}

}  // namespace headrace
