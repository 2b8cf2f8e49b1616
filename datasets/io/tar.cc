#include "headrace/datasets/io/tar.h"

#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/io/sniff.h"

namespace headrace {
namespace {

constexpr int64_t kBlock = 512;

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

  // The checksum counts itself as spaces. Old writers summed signed bytes.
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
  std::optional<std::string> name, link;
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
  explicit Indexer(const InputFile& archive) : archive_(archive) {}

  absl::StatusOr<std::vector<TarMember>> Run() && {
    bool ended = false;
    while (archive_.size() - offset_ >= kBlock) {
      Header header;
      ABSL_RETURN_IF_ERROR(archive_.ReadInto(offset_, kBlock, header.bytes));
      if (!header.is_zero() && !header.is_sound()) {
        if (offset_ == 0) break;
        return Error("corrupt: no tar header is at offset ", offset_);
      }
      offset_ += kBlock;
      ended = header.is_zero();
      if (!ended) ABSL_RETURN_IF_ERROR(Take(header));
    }
    if (ended) return std::move(members_);
    if (offset_ > 0) return Error("cut off: the tar archive has no end mark");
    ABSL_ASSIGN_OR_RETURN(const std::string head, archive_.Head(kSniffBytes));
    if (Sniff(head).content == Content::kTar)
      return Error("the first tar header is corrupt or cut off");
    return WrongContent(archive_.name(), "a tar archive", head);
  }

 private:
  template <class... Parts>
  absl::Status Error(const Parts&... parts) const {
    return DataLoss(archive_.name(), ": ", parts...);
  }

  // Moves past the bytes that follow `header`.
  absl::Status Take(const Header& header) {
    const char type = header.type();
    const bool extends =
        type == 'L' || type == 'K' || type == 'x' || type == 'g';
    const Extension extension =
        extends ? Extension() : std::exchange(next_, {});
    const bool has_bytes = type < '1' || type > '6';
    TarMember member{
        WithoutDot(extension.name ? *extension.name : header.name()), offset_,
        has_bytes ? extension.size.value_or(*header.size()) : 0};
    if (member.size > archive_.size() - offset_) {
      return Error("cut off: member ", Quoted(member.name), " has ",
                   archive_.size() - offset_, " of its ", member.size,
                   " bytes");
    }
    offset_ += (member.size + kBlock - 1) / kBlock * kBlock;

    if (extends) return Extend(type, member);
    if (type == 'S' || extension.sparse)
      return Error("member ", Quoted(member.name),
                   " is a sparse file, which is not read");
    if (type == '1')
      return Link(std::move(member.name),
                  WithoutDot(extension.link ? *extension.link : header.link()));
    if ((type == '0' || type == '\0' || type == '7') &&
        !member.name.ends_with('/'))
      members_.push_back(std::move(member));
    return absl::OkStatus();
  }

  absl::Status Extend(char type, const TarMember& body) {
    if (body.size > kMaxTarHeaderBytes) {
      return Error("a tar header of ", body.size,
                   " bytes is past the limit of ", kMaxTarHeaderBytes);
    }
    ABSL_ASSIGN_OR_RETURN(const Tensor bytes,
                          archive_.Read(body.offset, body.size));
    if (type == 'L') next_.name = UpToZero(AsText(bytes));
    if (type == 'K') next_.link = UpToZero(AsText(bytes));
    if (type == 'x' && !ParsePax(AsText(bytes), next_))
      return Error("corrupt pax header at offset ", body.offset);
    return absl::OkStatus();
  }

  absl::Status Link(std::string name, const std::string& target) {
    // Links are rare, so names are indexed only when one asks.
    for (; indexed_ < members_.size(); ++indexed_)
      by_name_[members_[indexed_].name] = indexed_;
    const auto found = by_name_.find(target);
    if (found == by_name_.end())
      return Error("member ", Quoted(name), " links to ", Quoted(target),
                   ", which is missing");
    const TarMember& original = members_[found->second];
    members_.push_back({std::move(name), original.offset, original.size});
    return absl::OkStatus();
  }

  const InputFile& archive_;
  int64_t offset_ = 0;
  Extension next_;
  std::vector<TarMember> members_;
  std::map<std::string, size_t> by_name_;
  size_t indexed_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<TarMember>> IndexTar(const InputFile& archive) {
  return Indexer(archive).Run();
}

}  // namespace headrace
