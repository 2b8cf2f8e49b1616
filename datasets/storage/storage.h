#ifndef HEADRACE_DATASETS_STORAGE_STORAGE_H_
#define HEADRACE_DATASETS_STORAGE_STORAGE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/remote_options.h"

namespace headrace::internal {

// How many requests hide a network's delay.
inline constexpr int kRequestsInFlight = 128;

// Some bytes of an object, and what the object was when they were read.
struct Piece {
  Tensor bytes;
  int64_t object_size = 0;
  uint64_t identity = 0;  // It changes when the object is written or replaced.
  // What ReadIfChanged() takes. It is empty unless the server vouches for it.
  std::string version;
};

// Bytes by name and range. Any number of threads may use one at once.
//
// An error names the object, and holds no secret. An object that is missing is
// kNotFound. Any other failure of a remote one has been retried if that could
// help, and is marked as Mistake::kStorage.
class Storage {
 public:
  struct Range {
    int64_t offset, count;  // `count` is positive.
  };

  // One that serves each of `names`, by its scheme: a path, http://, https://
  // or s3://.
  static absl::StatusOr<std::shared_ptr<const Storage>> For(
      absl::Span<const std::string> names, const RemoteOptions& options);

  virtual ~Storage() = default;

  // As much of the range as the object has, or all of the object.
  virtual absl::StatusOr<Piece> Read(const std::string& name,
                                     std::optional<Range> range = {}) const = 0;

  // All of the object, but no bytes if it still has that `version`.
  virtual absl::StatusOr<Piece> ReadIfChanged(
      const std::string& name, std::string_view version) const = 0;

  // The s3:// names that start with `prefix`, in order. With `one_level`, all
  // the names in a folder below that count as one, which ends with a slash.
  virtual absl::StatusOr<std::vector<std::string>> List(
      const std::string& prefix, bool one_level = false) const = 0;

  // An object as a file, for one thread that mostly reads on. `start` is its
  // beginning. It fails if the object changes, and must not outlive this.
  absl::StatusOr<InputFile> AsFile(const std::string& name,
                                   const Piece& start) const;
};

// Opens a path, or reads all of a URL into memory.
absl::StatusOr<InputFile> OpenFileOrUrl(const std::string& name,
                                        const RemoteOptions& options = {});
absl::StatusOr<Tensor> ReadFileOrUrl(const std::string& name);

// The error for an object that is no longer as it was when it was opened.
absl::Status HasChanged(const std::string& name);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_STORAGE_H_
