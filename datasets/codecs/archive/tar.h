// Finds the members of a tar archive: v7, ustar, GNU or pax. It is written by
// hand because readers need offsets for random access, and because libarchive
// brings tens of megabytes of libraries with it.

#ifndef HEADRACE_DATASETS_CODECS_ARCHIVE_TAR_H_
#define HEADRACE_DATASETS_CODECS_ARCHIVE_TAR_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/stream.h"

namespace headrace {

// The longest GNU name or pax header.
inline constexpr int64_t kMaxTarHeaderBytes = 1 << 20;

inline constexpr int64_t kTarBlock = 512;
inline constexpr int64_t kKeptTarBytes = 64;

uint32_t TarHeaderDigest(std::string_view block);

struct TarMember {
  std::string name;  // As stored, less any "./". Untrusted: not a path to open.
  int64_t offset = 0;  // Of its bytes, which lie within the archive.
  int64_t size = 0;
  bool is_sparse = false;      // If so, those bytes are not its content.
  uint32_t header_digest = 0;  // TarHeaderDigest() of the block before them.
  std::string content;  // From IndexTar(), if it has at most kKeptTarBytes.
};

// The error for reading such a member.
absl::Status SparseMember(std::string_view archive, const TarMember& member);

// The regular files in their order, from the headers alone. A hard link has the
// bytes of its target; folders and symbolic links are left out. Archives joined
// end to end count as one. Fails on a corrupt header, and on an archive that
// stops before its end mark. With `has_end_mark` it may stop between members.
absl::StatusOr<std::vector<TarMember>> IndexTar(const InputFile& archive,
                                                bool* has_end_mark = nullptr);

// Writes all of `archive` to `out`, which the caller commits. It stops at the
// first header that is corrupt or that states an end past `limit`.
absl::Status CopyTar(ByteStream& archive, OutputFile& out, int64_t limit);

// Given a member's name, returns whether the member is wanted.
using MemberFilter = absl::FunctionRef<bool(std::string_view)>;

// Extracts the `wanted` files, of those that IndexTar() would list, from an
// archive that can be read only in order. Each is named "ARCHIVE/MEMBER" and
// has memory of its own. A member that ends past `limit`, the most that the
// stream may inflate to, is refused unread.
absl::StatusOr<std::vector<InputFile>> ExtractTar(ByteStream& archive,
                                                  MemberFilter wanted,
                                                  int64_t limit);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_ARCHIVE_TAR_H_
