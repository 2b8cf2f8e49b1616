#include "headrace/datasets/storage/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {

absl::Status FileError(std::string_view path, std::string_view action,
                       int error) {
  if (IsUrl(path))
    return InvalidArgument(Printable(Redacted(path)),
                           ": this must be a local path, not a URL");
  using Code = absl::StatusCode;
  Code code = Code::kUnavailable;
  if (error == ENOENT || error == ENOTDIR) code = Code::kNotFound;
  if (error == EACCES || error == EPERM || error == EROFS)
    code = Code::kPermissionDenied;
  if (error == ENOMEM) code = Code::kResourceExhausted;
  return {code, absl::StrCat(Printable(path), ": cannot ", action, ": ",
                             std::generic_category().message(error))};
}

struct InputFile::Descriptor {
  explicit Descriptor(int number) : number(number) {}
  ~Descriptor() { close(number); }

  const int number;
};

InputFile::InputFile(std::string_view name, Tensor bytes)
    : name_(Printable(name)),
      memory_(std::move(bytes)),
      size_(memory_.size()) {}

InputFile::InputFile(std::string_view name, int64_t size, Source read)
    : name_(Printable(name)), source_(std::move(read)), size_(size) {}

uint64_t InputFile::Stamp() const {
  struct stat facts = {};
  if (descriptor_ != nullptr) fstat(descriptor_->number, &facts);
  return Digest()
      .Add(facts.st_size)
      .Add(facts.st_mtim.tv_sec)
      .Add(facts.st_mtim.tv_nsec)
      .value();
}

absl::StatusOr<InputFile> InputFile::Open(const std::string& path) {
  if (path.find('\0') != std::string::npos)
    return InvalidArgument(Printable(path), ": a path cannot hold a zero byte");
  // Without O_NONBLOCK, opening a pipe waits for its writer.
  const int number = open(ExpandHome(path).c_str(),
                          O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (number < 0) return FileError(path, "open", errno);
  InputFile file(path, AsBytes(""));
  file.descriptor_ = std::make_shared<Descriptor>(number);
  struct stat facts;
  if (fstat(number, &facts) != 0) return FileError(path, "open", errno);
  if (!S_ISREG(facts.st_mode)) {
    return DataLoss(file.name_, ": expected a file, found ",
                    S_ISDIR(facts.st_mode)    ? "a folder"
                    : S_ISFIFO(facts.st_mode) ? "a pipe"
                                              : "a device");
  }
  file.size_ = facts.st_size;
  return file;
}

absl::Status InputFile::CheckRange(int64_t offset, int64_t count) const {
  if (offset >= 0 && count >= 0 && offset <= size_ && count <= size_ - offset)
    return absl::OkStatus();
  return DataLoss(name_, ": cut off: it has ", size_, " bytes, but ", count,
                  " are needed at offset ", offset);
}

absl::Status InputFile::ReadInto(int64_t offset, int64_t count,
                                 void* out) const {
  ABSL_RETURN_IF_ERROR(CheckRange(offset, count));
  auto* to = static_cast<std::byte*>(out);
  if (source_)
    return count == 0 ? absl::OkStatus() : source_(start_ + offset, count, to);
  if (descriptor_ == nullptr) {
    std::copy_n(memory_.data() + start_ + offset, count, to);
    return absl::OkStatus();
  }
  for (int64_t done = 0; done < count;) {
    ABSL_RETURN_IF_ERROR(internal::InterruptScope::Check());
    const ssize_t got = pread(descriptor_->number, to + done, count - done,
                              start_ + offset + done);
    if (got == 0) return DataLoss(name_, ": cut off while it was being read");
    if (got < 0 && errno != EINTR) return FileError(name_, "read", errno);
    done += std::max<ssize_t>(got, 0);
  }
  return absl::OkStatus();
}

absl::StatusOr<Tensor> InputFile::Read(int64_t offset, int64_t count) const {
  ABSL_RETURN_IF_ERROR(CheckRange(offset, count));
  if (descriptor_ == nullptr && !source_)
    return memory_.Slice(0, start_ + offset, count);
  absl::StatusOr<Tensor> bytes = AllocateBytes(count);
  if (!bytes.ok()) return WithContext(bytes.status(), name_);
  ABSL_RETURN_IF_ERROR(ReadInto(offset, count, bytes->mutable_data()));
  return bytes;
}

absl::StatusOr<std::string> InputFile::Head(int64_t count) const {
  std::string head(std::min(count, size_), '\0');
  ABSL_RETURN_IF_ERROR(ReadInto(0, std::ssize(head), head.data()));
  return head;
}

absl::StatusOr<InputFile> InputFile::Part(std::string_view name, int64_t offset,
                                          int64_t count) const {
  ABSL_RETURN_IF_ERROR(CheckRange(offset, count));
  InputFile part = *this;
  part.name_ = Printable(name);
  part.start_ += offset;
  part.size_ = count;
  return part;
}

absl::StatusOr<Tensor> ReadFile(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const InputFile file, InputFile::Open(path));
  return file.ReadAll();
}

}  // namespace headrace
