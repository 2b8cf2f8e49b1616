#include "headrace/datasets/readers/shards/shard_index.h"

#include <libdeflate.h>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace headrace::internal {
namespace {

constexpr std::string_view kMagic = "headrace shard index ", kVersion = "1\n";

uint32_t Crc(std::string_view bytes) {
  return libdeflate_crc32(0, bytes.data(), bytes.size());
}

void Put(uint64_t number, std::string& out) {
  for (; number >= 128; number >>= 7) out += static_cast<char>(number | 128);
  out += static_cast<char>(number);
}

// After anything unsound it gives zeros, and is no longer OK.
class Unread {
 public:
  explicit Unread(std::string_view bytes) : bytes_(bytes) {}

  int64_t Number(int64_t most) {
    int64_t number = 0;
    for (int shift = 0; ok_ && shift < 63 && !bytes_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes_[0]);
      bytes_.remove_prefix(1);
      number |= int64_t{byte & 127} << shift;
      if (byte < 128 && number <= most) return number;
      if (byte < 128) break;
    }
    ok_ = false;
    return 0;
  }

  std::string Text() {
    const int64_t length = Number(left());
    ok_ &= length <= left();
    std::string text(bytes_.substr(0, length));
    bytes_.remove_prefix(text.size());
    return text;
  }

  int64_t left() const { return std::ssize(bytes_); }
  bool ok() const { return ok_; }

 private:
  std::string_view bytes_;
  bool ok_ = true;
};

}  // namespace

absl::StatusOr<ShardIndex> ShardIndex::Scan(const InputFile& tar,
                                            const Piece& head) {
  ShardIndex index = {tar.size(), Crc(AsText(head.bytes))};
  ABSL_ASSIGN_OR_RETURN(index.members, IndexTar(tar, &index.has_end_mark));
  constexpr int64_t kShort =
      20;  // Enough to show what stands in place of a label.
  for (TarMember& member : index.members) {
    if (int64_t integer = 0;
        member.size > kShort && !absl::SimpleAtoi(member.content, &integer))
      member.content.clear();
  }
  return index;
}

bool ShardIndex::IsOf(const Piece& head) const {
  return size == head.object_size && head_digest == Crc(AsText(head.bytes));
}

std::string ShardIndex::Serialize() const {
  std::string out = absl::StrCat(kMagic, kVersion);
  for (const int64_t number :
       {size, int64_t{head_digest}, int64_t{has_end_mark},
        int64_t{std::ssize(members)}})
    Put(number, out);
  for (const TarMember& member : members) {
    for (const int64_t number :
         {member.offset, member.size, int64_t{member.is_sparse},
          int64_t{member.header_digest}})
      Put(number, out);
    for (const std::string* text : {&member.name, &member.content}) {
      Put(text->size(), out);
      out += *text;
    }
  }
  const uint32_t crc = Crc(out);
  for (int shift = 0; shift < 32; shift += 8)
    out += static_cast<char>(crc >> shift);
  return out;
}

absl::StatusOr<ShardIndex> ShardIndex::Parse(std::string_view bytes) {
  std::string_view body = bytes;
  if (!absl::ConsumePrefix(&body, kMagic))
    return DataLoss("it is no index of headrace's");
  if (!absl::ConsumePrefix(&body, kVersion))
    return DataLoss("it is an index of a later version of headrace");
  const absl::Status damaged = DataLoss("the index is damaged");
  if (body.size() < 4 || LittleEndian(body.substr(body.size() - 4)) !=
                             Crc(bytes.substr(0, bytes.size() - 4)))
    return damaged;
  Unread unread(body.substr(0, body.size() - 4));
  ShardIndex index = {unread.Number(INT64_MAX / 2),
                      static_cast<uint32_t>(unread.Number(UINT32_MAX)),
                      unread.Number(1) == 1};
  for (int64_t count = unread.Number(INT64_MAX); count > 0 && unread.ok();
       --count) {
    TarMember& member = index.members.emplace_back();
    member.offset = unread.Number(index.size);
    member.size = unread.Number(index.size - member.offset);
    member.is_sparse = unread.Number(1) == 1;
    member.header_digest = static_cast<uint32_t>(unread.Number(UINT32_MAX));
    member.name = unread.Text();
    member.content = unread.Text();
    if (member.offset < kTarBlock) return damaged;
  }
  if (!unread.ok() || unread.left() != 0) return damaged;
  return index;
}

}  // namespace headrace::internal
