#include "headrace/datasets/storage/storage.h"

#include <unistd.h>
#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

#include "headrace/core/fork.h"
#include "headrace/datasets/storage/remote_storage.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

// Paths are its own work, and URLs that of `remote`.
class AnyStorage final : public Storage {
 public:
  explicit AnyStorage(std::unique_ptr<const Storage> remote)
      : remote_(std::move(remote)) {}

  absl::StatusOr<Piece> Read(const std::string& name,
                             std::optional<Range> range) const override {
    if (remote_ != nullptr && IsUrl(name)) return remote_->Read(name, range);
    ABSL_ASSIGN_OR_RETURN(const InputFile file, InputFile::Open(name));
    const int64_t offset = range ? std::min(range->offset, file.size()) : 0,
                  rest = file.size() - offset;
    ABSL_ASSIGN_OR_RETURN(
        Tensor bytes,
        file.Read(offset, range ? std::min(range->count, rest) : rest));
    return Piece{std::move(bytes), file.size(), file.Stamp()};
  }

  absl::StatusOr<Piece> ReadIfChanged(const std::string& name,
                                      std::string_view version) const override {
    return remote_ != nullptr && IsUrl(name)
               ? remote_->ReadIfChanged(name, version)
               : Read(name, {});
  }

  absl::StatusOr<std::vector<std::string>> List(const std::string& prefix,
                                                bool one_level) const override {
    if (remote_ == nullptr || !prefix.starts_with("s3://"))
      return InvalidArgument(Printable(Redacted(prefix)),
                             ": a web server cannot be listed; name its files, "
                             "as in ImageFiles or Manifest");
    return remote_->List(prefix, one_level);
  }

 private:
  const std::unique_ptr<const Storage> remote_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Storage>> Storage::For(
    absl::Span<const std::string> names, const RemoteOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  std::unique_ptr<const Storage> remote;
  if (std::ranges::any_of(names, IsUrl)) {
    const bool has_buckets = std::ranges::any_of(
        names,
        [](const std::string& name) { return name.starts_with("s3://"); });
    ABSL_ASSIGN_OR_RETURN(remote, OpenRemoteStorage(options, has_buckets));
  }
  return std::make_shared<AnyStorage>(std::move(remote));
}

absl::StatusOr<InputFile> Storage::AsFile(const std::string& name,
                                          const Piece& start) const {
  if (!IsUrl(name)) return InputFile::Open(name);
  struct Window {
    int64_t offset;
    Tensor bytes;
  };
  const auto window = std::make_shared<Window>(Window{0, start.bytes});
  return InputFile(
      Redacted(name), start.object_size,
      [this, name, window, identity = start.identity](
          int64_t offset, int64_t count, std::byte* out) -> absl::Status {
        if (offset < window->offset ||
            offset + count > window->offset + window->bytes.size()) {
          constexpr int64_t kReadAhead = 2 << 20;
          ABSL_ASSIGN_OR_RETURN(
              Piece piece,
              Read(name, Range{offset, std::max(count, kReadAhead)}));
          if (piece.identity != identity || piece.bytes.size() < count)
            return HasChanged(name);
          *window = {offset, std::move(piece.bytes)};
        }
        std::copy_n(window->bytes.data() + (offset - window->offset), count,
                    out);
        return absl::OkStatus();
      });
}

absl::StatusOr<InputFile> OpenFileOrUrl(const std::string& name,
                                        const RemoteOptions& options) {
  if (!IsUrl(name)) return InputFile::Open(name);
  ABSL_ASSIGN_OR_RETURN(const auto storage, Storage::For({name}, options));
  ABSL_ASSIGN_OR_RETURN(Piece whole, storage->Read(name));
  return InputFile(Redacted(name), std::move(whole.bytes));
}

namespace {

// A storage with no options is kept for a minute, while the environment stays
// the same. A new one for each file would run `credential_process` each time.
absl::StatusOr<std::shared_ptr<const Storage>> DefaultStorage(
    const std::string& url) {
  struct Kept {
    std::mutex mutex;
    std::string key;
    std::chrono::steady_clock::time_point until;
    std::shared_ptr<const Storage> storage;
  };
  Kept& kept = *MakeOnce([] { return std::make_unique<Kept>(); });
  std::string key = url.substr(0, url.find(':'));
  for (char** variable = environ; variable != nullptr && *variable != nullptr;
       ++variable)
    absl::StrAppend(&key, "\n", *variable);
  const auto now = std::chrono::steady_clock::now();
  if (const ForkSafeLock lock(kept.mutex); key == kept.key && now < kept.until)
    return kept.storage;
  ABSL_ASSIGN_OR_RETURN(auto storage, Storage::For({url}, {}));
  const ForkSafeLock lock(kept.mutex);
  kept.key = std::move(key);
  kept.until = now + std::chrono::minutes(1);
  return kept.storage = std::move(storage);
}

}  // namespace

absl::StatusOr<Tensor> ReadFileOrUrl(const std::string& name) {
  if (IsUrl(name)) {
    ABSL_ASSIGN_OR_RETURN(const auto storage, DefaultStorage(name));
    ABSL_ASSIGN_OR_RETURN(Piece whole, storage->Read(name));
    return std::move(whole.bytes);
  }
  ABSL_ASSIGN_OR_RETURN(const InputFile file, InputFile::Open(name));
  return file.ReadAll();
}

absl::Status HasChanged(const std::string& name) {
  return Marked(
      DataLoss(Printable(Redacted(name)),
               ": it has changed since it was opened; open the dataset again"),
      Mistake::kStorage);
}

}  // namespace headrace::internal
