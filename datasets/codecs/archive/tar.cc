#include "headrace/datasets/codecs/archive/tar.h"

#include <libdeflate.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/codecs/archive/gzip.h"
#include "headrace/datasets/storage/sniff.h"

namespace headrace {
namespace {

constexpr int64_t kBlock = kTarBlock;
constexpr int64_t kNoLimit = INT64_MAX;

std::string_view UpToZero(std::string_view text) {
  return text.substr(0, text.find('\0'));
}

// Octal text, or big-endian binary after a byte of 0x80.
std::optional<int64_t> ParseNumber(std::string_view field) {
  const bool binary = field[0] == '\x80';
  const int base = binary ? 256 : 8;
  int64_t value = 0;
  for (const uint8_t c :
       binary ? field.substr(1) : absl::StripAsciiWhitespace(UpToZero(field))) {
    const int digit = binary ? c : c - '0';
    if (digit < 0 || digit >= base || value >> 54 != 0) return std::nullopt;
    value = value * base + digit;
  }
  return value;
}

struct Header {
  std::string_view Field(size_t at, size_t size) const {
    return {bytes + at, size};
  }
  bool is_zero() const {
    return Field(0, kBlock).find_first_not_of('\0') == std::string_view::npos;
  }
  char type() const { return bytes[156]; }
  std::optional<int64_t> size() const { return ParseNumber(Field(124, 12)); }
  std::string_view link() const { return UpToZero(Field(157, 100)); }

  std::string name() const {
    const bool has_prefix =
        UpToZero(Field(257, 6)) == "ustar" && bytes[345] != '\0';
    return absl::StrCat(has_prefix ? UpToZero(Field(345, 155)) : "",
                        has_prefix ? "/" : "", UpToZero(Field(0, 100)));
  }

  // Verifies the checksum, in which its own field counts as spaces. Old writers
  // summed signed bytes, so both sums are accepted.
  bool is_sound() const {
    int64_t as_unsigned = 8 * ' ', as_signed = as_unsigned;
    for (const std::string_view part :
         {Field(0, 148), Field(156, kBlock - 156)}) {
      for (const char c : part) {
        as_unsigned += static_cast<uint8_t>(c);
        as_signed += static_cast<int8_t>(c);
      }
    }
    const std::optional<int64_t> stated = ParseNumber(Field(148, 8));
    return (stated == as_unsigned || stated == as_signed) && size();
  }

  char bytes[kBlock];
};

// What extended headers say of the next member.
struct Extension {
  std::optional<std::string> name, link, sparse_name;
  std::optional<int64_t> size;
  bool sparse = false;
};

// Each record is "LENGTH KEY=VALUE\n".
bool ParsePax(std::string_view text, Extension& next) {
  while (!text.empty() && text[0] != '\0') {
    const size_t space = text.find(' ');
    size_t length = 0;
    if (space == std::string_view::npos ||
        !absl::SimpleAtoi(text.substr(0, space), &length) ||
        length > text.size() || length < space + 2)
      return false;
    std::string_view record = text.substr(space + 1, length - space - 2);
    text.remove_prefix(length);
    if (absl::ConsumePrefix(&record, "path=")) {
      next.name = record;
    } else if (absl::ConsumePrefix(&record, "linkpath=")) {
      next.link = record;
    } else if (absl::ConsumePrefix(&record, "size=")) {
      if (!absl::SimpleAtoi(record, &next.size.emplace()) || *next.size < 0)
        return false;
    } else if (absl::ConsumePrefix(&record, "GNU.sparse.name=")) {
      next.sparse_name = record;
    } else if (record.starts_with("GNU.sparse.")) {
      next.sparse = true;
    }
  }
  return true;
}

std::string WithoutDot(std::string_view name) {
  while (absl::ConsumePrefix(&name, "./")) {
  }
  return std::string(name);
}

class Indexer {
 public:
  // Called for each regular file, with the stream at the file's first byte.
  // Returns how many of its bytes it has read.
  using Visit = absl::FunctionRef<absl::StatusOr<int64_t>(TarMember&)>;

  // No member may end past `limit`.
  Indexer(ByteStream& archive, Visit visit, int64_t limit)
      : archive_(archive), visit_(visit), limit_(limit) {}

  absl::StatusOr<std::vector<TarMember>> Run(bool* has_end_mark = nullptr) && {
    ABSL_ASSIGN_OR_RETURN(const std::string head, archive_.Peek(kSniffBytes));
    bool ended = false, within_header = false;
    while (true) {
      Header header = {};
      ABSL_ASSIGN_OR_RETURN(const int64_t got,
                            archive_.Read(header.bytes, kBlock));
      if (got < kBlock) {
        within_header = !header.is_zero();
        // No header starts with a zero, so any part of an end mark will do.
        ended |= got > 0 && offset_ > 0 && !within_header && !extended_;
        break;
      }
      if (!header.is_zero() && !header.is_sound()) {
        if (offset_ == 0) break;
        return Error("corrupt: no tar header is at offset ", offset_);
      }
      offset_ += kBlock;
      ended = header.is_zero();
      if (!ended) ABSL_RETURN_IF_ERROR(Take(header));
    }
    if (has_end_mark != nullptr) {
      *has_end_mark = ended;
      ended |= offset_ > 0 && !within_header && !extended_;
    }
    if (ended) return std::move(members_);
    if (offset_ > 0) return Error("cut off: the tar archive has no end mark");
    if (Sniff(head).content == Content::kTar)
      return Error("the first tar header is corrupt or cut off");
    return WrongContent(archive_.name(), "a tar archive", head);
  }

 private:
  template <class... Parts>
  absl::Status Error(const Parts&... parts) const {
    return DataLoss(archive_.name(), ": ", parts...);
  }

  // Handles one header, and moves past the data that follows it.
  absl::Status Take(const Header& header) {
    const char type = header.type();
    const bool extends =
        type == 'L' || type == 'K' || type == 'x' || type == 'g';
    const Extension extension =
        extends ? Extension() : std::exchange(next_, {});
    const bool has_bytes = type < '1' || type > '6';
    extended_ = extends && type != 'g';
    if (type == 'S') ABSL_RETURN_IF_ERROR(SkipSparseMap(header));
    TarMember member{WithoutDot(extension.sparse_name ? *extension.sparse_name
                                : extension.name      ? *extension.name
                                                      : header.name()),
                     offset_,
                     has_bytes ? extension.size.value_or(*header.size()) : 0,
                     type == 'S' || extension.sparse,
                     TarHeaderDigest({header.bytes, kBlock})};
    if (extends) return Extend(type, member);
    if (member.size > limit_ - member.offset && limit_ != kNoLimit)
      return PastInflatedLimit(archive_.name(), limit_);
    if (type == '1')
      return Link(std::move(member.name),
                  WithoutDot(extension.link ? *extension.link : header.link()));
    if ((type != '0' && type != '\0' && type != '7' && type != 'S') ||
        member.name.ends_with('/'))
      return MovePast(member, 0);
    ABSL_ASSIGN_OR_RETURN(const int64_t read, visit_(member));
    return MovePast(members_.emplace_back(std::move(member)), read);
  }

  // GNU's list of holes may go on in further blocks. A flag in each says so.
  absl::Status SkipSparseMap(Header block) {
    for (bool more = block.bytes[482] != 0; more;
         more = block.bytes[504] != 0) {
      ABSL_ASSIGN_OR_RETURN(const int64_t got,
                            archive_.Read(block.bytes, kBlock));
      if (got < kBlock) return Error("cut off within a sparse file's header");
      offset_ += kBlock;
    }
    return absl::OkStatus();
  }

  absl::Status MovePast(const TarMember& member, int64_t read) {
    ABSL_ASSIGN_OR_RETURN(const int64_t skipped,
                          archive_.Skip(member.size - read));
    if (read + skipped < member.size) {
      return Error("cut off: member ", Quoted(member.name), " has ",
                   read + skipped, " of its ", member.size, " bytes");
    }
    ABSL_ASSIGN_OR_RETURN(const int64_t padding,
                          archive_.Skip(-member.size & (kBlock - 1)));
    offset_ += member.size + padding;
    return absl::OkStatus();
  }

  absl::Status Extend(char type, const TarMember& body) {
    if (body.size > kMaxTarHeaderBytes) {
      return Error("a tar header of ", body.size,
                   " bytes is past the limit of ", kMaxTarHeaderBytes);
    }
    std::string text(body.size, '\0');
    ABSL_ASSIGN_OR_RETURN(const int64_t read,
                          archive_.Read(text.data(), body.size));
    ABSL_RETURN_IF_ERROR(MovePast(body, read));
    if (type == 'L') next_.name = UpToZero(text);
    if (type == 'K') next_.link = UpToZero(text);
    if (type == 'x' && !ParsePax(text, next_))
      return Error("corrupt pax header at offset ", body.offset);
    return absl::OkStatus();
  }

  absl::Status Link(std::string name, const std::string& target) {
    // Hard links are rare, so `by_name_` is filled only when one is met.
    for (; indexed_ < members_.size(); ++indexed_)
      by_name_[members_[indexed_].name] = indexed_;
    const auto found = by_name_.find(target);
    if (found == by_name_.end())
      return Error("member ", Quoted(name), " links to ", Quoted(target),
                   ", which is missing");
    TarMember link = members_[found->second];
    link.name = std::move(name);
    members_.push_back(std::move(link));
    return absl::OkStatus();
  }

  ByteStream& archive_;
  const Visit visit_;
  const int64_t limit_;
  int64_t offset_ = 0;
  Extension next_;
  bool extended_ = false;  // A member must follow.
  std::vector<TarMember> members_;
  std::map<std::string, size_t> by_name_;
  size_t indexed_ = 0;
};

absl::StatusOr<int64_t> ReadNothing(const TarMember&) { return 0; }

// Writes to a file all that is read through it, in large pieces.
class CopyingStream final : public ByteStream {
 public:
  CopyingStream(ByteStream& source, OutputFile& out)
      : ByteStream(source.name()), source_(source), out_(out) {}

 private:
  absl::StatusOr<int64_t> Produce(char* out, int64_t count) override {
    if (unread_.empty()) {
      ABSL_ASSIGN_OR_RETURN(const size_t got,
                            source_.Read(piece_.data(), std::ssize(piece_)));
      unread_ = {piece_.data(), got};
      ABSL_RETURN_IF_ERROR(out_.Write(unread_));
    }
    const size_t taken = unread_.copy(out, count);
    unread_.remove_prefix(taken);
    return taken;
  }

  ByteStream& source_;
  OutputFile& out_;
  std::string piece_ = std::string(128 << 10, '\0');
  std::string_view unread_;
};

}  // namespace

absl::Status SparseMember(std::string_view archive, const TarMember& member) {
  return DataLoss(archive, ": member ", Quoted(member.name),
                  " is a sparse file, which is not read");
}

uint32_t TarHeaderDigest(std::string_view block) {
  return libdeflate_crc32(0, block.data(), block.size());
}

absl::StatusOr<std::vector<TarMember>> IndexTar(const InputFile& archive,
                                                bool* has_end_mark) {
  const StreamPtr stream = StreamOf(archive);
  const auto keep_if_small = [&stream](TarMember& member) {
    member.content.resize(member.size <= kKeptTarBytes ? member.size : 0);
    return stream->Read(member.content.data(), std::ssize(member.content));
  };
  return Indexer(*stream, keep_if_small, kNoLimit).Run(has_end_mark);
}

absl::Status CopyTar(ByteStream& archive, OutputFile& out, int64_t limit) {
  CopyingStream stream(archive, out);
  bool has_end_mark = false;
  return Indexer(stream, ReadNothing, limit).Run(&has_end_mark).status();
}

absl::StatusOr<std::vector<InputFile>> ExtractTar(ByteStream& archive,
                                                  MemberFilter wanted,
                                                  int64_t limit) {
  std::map<int64_t, Tensor> kept;  // By offset, which hard links share.
  const auto keep = [&](const TarMember& member) -> absl::StatusOr<int64_t> {
    if (!wanted(member.name)) return 0;
    if (member.is_sparse) return SparseMember(archive.name(), member);
    absl::StatusOr<Tensor> bytes = AllocateBytes(member.size);
    if (!bytes.ok()) return WithContext(bytes.status(), archive.name());
    kept[member.offset] = *bytes;
    return archive.Read(reinterpret_cast<char*>(bytes->mutable_data()),
                        member.size);
  };
  ABSL_ASSIGN_OR_RETURN(const std::vector<TarMember> members,
                        Indexer(archive, keep, limit).Run());
  std::vector<InputFile> files;
  for (const TarMember& member : members) {
    if (!wanted(member.name)) continue;
    const auto bytes = kept.find(member.offset);
    if (bytes == kept.end()) {
      return DataLoss(
          archive.name(), ": member ", Quoted(member.name),
          " is a link to a file of another name; unpack the archive first");
    }
    files.emplace_back(absl::StrCat(archive.name(), "/", member.name),
                       bytes->second);
  }
  return files;
}

}  // namespace headrace
