// Finds the members of a tar archive: v7, ustar, GNU or pax. It is written by
// hand because readers need offsets for random access, and because libarchive
// brings tens of megabytes of libraries with it.

#ifndef HEADRACE_DATASETS_IO_TAR_H_
#define HEADRACE_DATASETS_IO_TAR_H_

#include <cstdint>
#include <string>
#include <vector>

#include "headrace/datasets/io/file.h"

namespace headrace {

// The longest GNU name or pax header.
inline constexpr int64_t kMaxTarHeaderBytes = 1 << 20;

struct TarMember {
  std::string name;  // As stored, less any "./". Untrusted: not a path to open.
  int64_t offset = 0;  // Of its bytes, which lie within the archive.
  int64_t size = 0;
};

// The regular files in their order, from the headers alone. A hard link has the
// bytes of its target; folders and symbolic links are left out. Archives joined
// end to end count as one. Fails on a corrupt header, a sparse file, and an
// archive that stops before its end mark.
absl::StatusOr<std::vector<TarMember>> IndexTar(const InputFile& archive);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_IO_TAR_H_
