// Reads stored and deflated members of a zip archive, also of Zip64. Like the
// tar index it is written by hand, to keep libarchive out.

#ifndef HEADRACE_DATASETS_CODECS_ARCHIVE_ZIP_H_
#define HEADRACE_DATASETS_CODECS_ARCHIVE_ZIP_H_

#include <cstdint>
#include <string>
#include <vector>

#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/stream.h"

namespace headrace {

struct ZipMember {
  std::string name;  // Untrusted: not a path to open.
  int64_t header_offset = 0;
  int64_t packed_size = 0;
  int64_t size = 0;  // Unpacked, as the archive claims.
  uint32_t crc = 0;
  int method = 0;
  bool encrypted = false;
};

// The files, without folders, in the order of the archive's directory.
absl::StatusOr<std::vector<ZipMember>> IndexZip(const InputFile& archive);

// A stream named "ARCHIVE/MEMBER", whose size and checksum are verified when
// its last byte is read. Fails on encryption, another compression, and a size
// past InflatedLimit().
absl::StatusOr<StreamPtr> OpenZipMember(const InputFile& archive,
                                        const ZipMember& member);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_ARCHIVE_ZIP_H_
