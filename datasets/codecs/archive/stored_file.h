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
#include "headrace/datasets/storage/remote_options.h"
#include "headrace/datasets/storage/stream.h"

namespace headrace {

inline constexpr int kMaxWrappings = 4;

// A file on disk or in an archive, not yet opened. Its content is what remains
// once its wrappings are removed. A wrapping is gzip or a zip of one file,
// recognised by its bytes and not by its name. One limit, InflatedLimit() of
// the stored size, applies to all the wrappings.
class StoredFile {
 public:
  explicit StoredFile(const std::string& path);
  explicit StoredFile(InputFile file);

  // A path is opened when it is read. A URL is read into memory at once.
  static absl::StatusOr<StoredFile> At(const std::string& name,
                                       const RemoteOptions& remote);

  // For messages. A member is "ARCHIVE/MEMBER".
  const std::string& name() const { return name_; }
  std::string_view base_name() const;

  absl::StatusOr<StreamPtr> Stream() const;

  // The first kSniffBytes of the content.
  absl::StatusOr<std::string> Head() const;

  // The content, in memory if it was wrapped. `stated_size` is the size that
  // the content's own header states. If it is given, inflating stops once there
  // is much more than that, and does not start if that size is past the limit.
  absl::StatusOr<InputFile> Open(std::optional<int64_t> stated_size = {}) const;

  // The files of a tar or zip archive, without the metadata files that macOS
  // adds. Of a compressed tar it returns only the `wanted` files, which it
  // holds in memory.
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
  std::string path_;  // Set if the file is opened by its path.
  // Otherwise the file itself, or the zip archive that holds `member_`.
  std::optional<InputFile> file_;
  std::optional<ZipMember> member_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_ARCHIVE_STORED_FILE_H_
