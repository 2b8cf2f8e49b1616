#include "headrace/datasets/storage/byte_cache.h"

#include <libdeflate.h>

#include <string_view>

#include "headrace/core/digest.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/cache_section.h"

namespace headrace::internal {
namespace {

struct Header {
  int64_t count;
  uint64_t seal;
};
constexpr int64_t kHeaderBytes = sizeof(Header);

uint64_t Seal(int64_t index, std::string_view bytes) {
  return Digest()
      .Add(index)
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
          section.Entry({place, place}, content, "v1.bytes"), samples, limit,
          "The other samples are fetched each time; free some space, lower "
          "remote_cache_bytes or choose another cache_folder"));
  return cache;
}

absl::StatusOr<Tensor> ByteCache::Through(
    int64_t index, absl::FunctionRef<absl::StatusOr<Tensor>()> fetch) const {
  if (file_ == nullptr) return fetch();
  Header header = {};
  if (const SlotFile::Extent slot = file_->Find(index);
      slot.bytes >= kHeaderBytes &&
      file_->ReadAt(slot.offset, kHeaderBytes, &header) && header.count >= 0 &&
      header.count <= slot.bytes - kHeaderBytes) {
    ABSL_ASSIGN_OR_RETURN(Tensor stored, AllocateBytes(header.count));
    if (file_->ReadAt(slot.offset + kHeaderBytes, header.count,
                      stored.mutable_data()) &&
        Seal(index, AsText(stored)) == header.seal)
      return stored;
  }
  ABSL_ASSIGN_OR_RETURN(Tensor bytes, fetch());
  if (const int64_t offset = file_->Reserve(index, kHeaderBytes + bytes.size());
      offset != 0) {
    header = {bytes.size(), Seal(index, AsText(bytes))};
    file_->WriteAt(offset + kHeaderBytes, bytes.size(), bytes.data());
    file_->WriteAt(offset, kHeaderBytes, &header);
  }
  return bytes;
}

}  // namespace headrace::internal
