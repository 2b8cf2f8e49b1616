#include "headrace/datasets/storage/byte_cache.h"

#include <libdeflate.h>

#include <algorithm>

#include "headrace/core/digest.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/cache_section.h"

namespace headrace::internal {
namespace {

constexpr int kFormat = 2;

struct Header {
  uint32_t count, version_count;
  uint64_t seal;
};
constexpr int64_t kHeaderBytes = sizeof(Header);

uint64_t Seal(int64_t index, std::string_view bytes, std::string_view version) {
  return Digest()
      .Add(index)
      .Add(version)
      .Add(bytes.size())
      .Add(libdeflate_crc32(0, bytes.data(), bytes.size()))
      .value();
}

}  // namespace

absl::StatusOr<ByteCache> ByteCache::Open(
    const std::optional<std::string>& folder, uint64_t place, uint64_t content,
    int64_t samples, int64_t limit) {
  ByteCache cache;
  if (limit == 0) return cache;
  ABSL_ASSIGN_OR_RETURN(const CacheSection section,
                        CacheSection::Open(folder, "remote"));
  ABSL_ASSIGN_OR_RETURN(
      cache.file_,
      SlotFile::Open(
          section.Entry(place, Digest().Add(content).Add(kFormat).value(),
                        "bytes"),
          samples, limit,
          "The other samples are fetched each time; free some space, lower "
          "remote_cache_bytes or choose another cache_folder"));
  return cache;
}

std::optional<ByteCache::Entry> ByteCache::Find(int64_t index) const {
  if (file_ == nullptr) return std::nullopt;
  const SlotFile::Extent slot = file_->Find(index);
  Header header = {};
  if (slot.bytes < kHeaderBytes ||
      !file_->ReadAt(slot.offset, kHeaderBytes, &header))
    return std::nullopt;
  const int64_t count = int64_t{header.count} + header.version_count;
  absl::StatusOr<Tensor> stored = AllocateBytes(std::min(count, slot.bytes));
  if (!stored.ok() || stored->size() != count ||
      !file_->ReadAt(slot.offset + kHeaderBytes, count, stored->mutable_data()))
    return std::nullopt;
  Entry entry = {stored->Slice(0, 0, header.count),
                 std::string(AsText(*stored).substr(header.count)),
                 header.seal};
  if (Seal(index, AsText(entry.bytes), entry.version) != entry.seal)
    return std::nullopt;
  return entry;
}

uint64_t ByteCache::Store(int64_t index, const Tensor& bytes,
                          std::string_view version,
                          absl::FunctionRef<bool()> is_sound) const {
  if (file_ == nullptr || bytes.size() > UINT32_MAX) return 0;
  const int64_t end = kHeaderBytes + bytes.size(),
                offset = file_->Reserve(index, end + std::ssize(version));
  if (offset == 0 || !is_sound()) return 0;
  const Header header = {static_cast<uint32_t>(bytes.size()),
                         static_cast<uint32_t>(version.size()),
                         Seal(index, AsText(bytes), version)};
  file_->WriteAt(offset + kHeaderBytes, bytes.size(), bytes.data());
  file_->WriteAt(offset + end, std::ssize(version), version.data());
  file_->WriteAt(offset, kHeaderBytes, &header);
  return header.seal;
}

}  // namespace headrace::internal
