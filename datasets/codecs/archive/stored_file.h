#ifndef HEADRACE_DATASETS_CODECS_ARCHIVE_STORED_FILE_H_
#define HEADRACE_DATASETS_CODECS_ARCHIVE_STORED_FILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/datasets/codecs/archive/tar.h"
#include "headrace/datasets/codecs/archive/zip.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/stream.h"

namespace headrace {

inline constexpr int kMaxWrappings = 4;

// A file on disk or in an archive, not yet opened. Its content is what remains
// without its wrappings, which are known by their bytes: gzip, and a zip of one
// file. InflatedLimit() of the stored size holds for all of them together.
class StoredFile {
 public:
  explicit StoredFile(const std::string& path);
  explicit StoredFile(InputFile file);

  // For messages. A member is "ARCHIVE/MEMBER".
  const std::string& name() const { return name_; }
  std::string_view base_name() const;

  absl::StatusOr<StreamPtr> Stream() const;

  // The first kSniffBytes of the content.
  absl::StatusOr<std::string> Head() const;

  // The content, in memory if it was wrapped. With `stated_size`, taken from
  // its header, it stops inflating once there is much more than that, and does
  // not start if that is past the limit.
  absl::StatusOr<InputFile> Open(std::optional<int64_t> stated_size = {}) const;

  // The files of a tar or zip archive, without the litter that macOS adds. Of a
  // compressed tar it takes only the `wanted` ones, which it holds in memory.
  absl::StatusOr<std::vector<StoredFile>> Members(
      MemberFilter wanted = [](std::string_view) { return true; }) const;

 private:
  StoredFile(InputFile archive, ZipMember member);

  static absl::StatusOr<std::vector<StoredFile>> ZipMembers(
      const InputFile& archive);
  // The member of `file`, if that is a zip of one file.
  static absl::StatusOr<std::optional<StoredFile>> SoleMember(
      const InputFile& file);

  absl::StatusOr<InputFile> Container() const;

  absl::StatusOr<InputFile> Unzip() const;
  absl::StatusOr<InputFile> Unwrap(InputFile file, int64_t limit) const;
  absl::Status TooManyWrappings() const;

  std::string name_;
  std::string path_;               // If it is on disk,
  std::optional<InputFile> file_;  // or else itself or its zip archive.
  std::optional<ZipMember> member_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_ARCHIVE_STORED_FILE_H_
