#ifndef HEADRACE_DATASETS_STORAGE_OUTPUT_FILE_H_
#define HEADRACE_DATASETS_STORAGE_OUTPUT_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "headrace/core/status.h"

namespace headrace {

// A file that appears under its name whole or not at all. It is written in the
// same folder under a temporary name, which goes away unless Commit() succeeds,
// so an earlier file is unharmed until then. Writes are not buffered. Errors, a
// full disk among them, name the final path.
class OutputFile {
 public:
  // The folder must exist. A symbolic link is followed, and anything else at
  // `path` but a file is an error.
  // It first calls RemoveAbandonedFiles on that folder, unless the caller, who
  // writes many files there, says that it is `already_tidied`.
  static absl::StatusOr<OutputFile> Create(const std::string& path,
                                           bool already_tidied = false);

  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  // Appends after the last byte that any write has reached.
  absl::Status Write(std::string_view bytes) { return WriteAt(size_, bytes); }
  absl::Status WriteAt(int64_t offset, std::string_view bytes);

  // Syncs the file to disk, after which only the rename can fail. For several
  // files that belong together, finish all and then commit all.
  absl::Status Finish();

  // Finishes, then renames. Fails if an earlier call has failed.
  absl::Status Commit();

  // For a file that carries its own checksum and can be made again: Finish()
  // then does not sync.
  void SkipSync() { finished_ = true; }

  int64_t size() const { return size_; }

  // For a writer of another library, which is used in place of Write().
  int descriptor() const { return descriptor_; }

 private:
  OutputFile() = default;

  std::string path_;
  std::string temporary_;
  int descriptor_ = -1;
  int64_t size_ = 0;
  bool finished_ = false;
  absl::Status status_;
};

// Removes the temporary files that killed processes have left in `folder`.
void RemoveAbandonedFiles(const std::string& folder);

absl::Status WriteFile(const std::string& path, std::string_view bytes);

// Creates a folder and its parents. It may exist already.
absl::Status MakeFolder(const std::string& path);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_OUTPUT_FILE_H_
