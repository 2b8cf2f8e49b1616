#include "headrace/datasets/storage/stream.h"

#include <algorithm>

namespace headrace {
namespace {

class FileStream final : public ByteStream {
 public:
  explicit FileStream(InputFile file)
      : ByteStream(file.name()), file_(std::move(file)) {}

 private:
  absl::StatusOr<int64_t> Produce(char* out, int64_t count) override {
    count = std::min(count, file_.size() - offset_);
    ABSL_RETURN_IF_ERROR(file_.ReadInto(offset_, count, out));
    offset_ += count;
    return count;
  }

  absl::StatusOr<int64_t> Discard(int64_t count) override {
    count = std::min(count, file_.size() - offset_);
    offset_ += count;
    return count;
  }

  const InputFile file_;
  int64_t offset_ = 0;
};

}  // namespace

absl::StatusOr<int64_t> ByteStream::Read(char* out, int64_t count) {
  int64_t done = static_cast<int64_t>(peeked_.copy(out, count));
  peeked_.erase(0, done);
  while (done < count) {
    ABSL_ASSIGN_OR_RETURN(const int64_t got, Produce(out + done, count - done));
    if (got == 0) break;
    done += got;
  }
  return done;
}

absl::StatusOr<int64_t> ByteStream::Skip(int64_t count) {
  int64_t done = std::min<int64_t>(count, std::ssize(peeked_));
  peeked_.erase(0, done);
  while (done < count) {
    ABSL_ASSIGN_OR_RETURN(const int64_t got, Discard(count - done));
    if (got == 0) break;
    done += got;
  }
  return done;
}

absl::StatusOr<int64_t> ByteStream::Discard(int64_t count) {
  char unwanted[64 << 10];
  return Produce(unwanted, std::min<int64_t>(count, sizeof unwanted));
}

absl::StatusOr<std::string> ByteStream::Peek(int64_t count) {
  std::string next(count, '\0');
  ABSL_ASSIGN_OR_RETURN(const int64_t got, Read(next.data(), count));
  next.resize(got);
  peeked_.insert(0, next);
  return next;
}

StreamPtr StreamOf(InputFile file) {
  return std::make_unique<FileStream>(std::move(file));
}

}  // namespace headrace
