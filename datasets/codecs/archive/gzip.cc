#include "headrace/datasets/codecs/archive/gzip.h"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "headrace/core/environment.h"
#include "headrace/datasets/storage/sniff.h"

namespace headrace {
namespace {

constexpr int64_t kPieceBytes = 128 << 10;
constexpr char kFirstMagicByte = 0x1f;

class Inflater final : public ByteStream {
 public:
  Inflater(StreamPtr packed, Framing framing, int64_t limit)
      : ByteStream(packed->name()),
        packed_(std::move(packed)),
        framing_(framing),
        limit_(limit) {
    ready_ =
        inflateInit2(&zlib_, framing == Framing::kGzip ? MAX_WBITS + 16
                                                       : -MAX_WBITS) == Z_OK;
  }
  ~Inflater() override { inflateEnd(&zlib_); }

 private:
  absl::StatusOr<int64_t> Produce(char* out, int64_t count) override {
    if (!ready_)
      return absl::ResourceExhaustedError(
          absl::StrCat(name(), ": no memory to inflate it"));
    count = std::min(count, kPieceBytes);
    zlib_.next_out = reinterpret_cast<Bytef*>(out);
    zlib_.avail_out = count;
    while (zlib_.avail_out == count) {
      if (zlib_.avail_in == 0) {
        ABSL_ASSIGN_OR_RETURN(zlib_.avail_in,
                              packed_->Read(input_, sizeof input_));
        zlib_.next_in = reinterpret_cast<Bytef*>(input_);
      }
      if (between_members_) {
        if (zlib_.avail_in == 0) return 0;
        if (*zlib_.next_in == 0) {  // Tapes and some servers pad with zeros.
          ++zlib_.next_in;
          --zlib_.avail_in;
          continue;
        }
        if (framing_ == Framing::kBare || *zlib_.next_in != kFirstMagicByte) {
          return DataLoss(name(),
                          ": corrupt: other bytes follow the compressed data");
        }
        inflateReset(&zlib_);
      }
      const int result = inflate(&zlib_, Z_NO_FLUSH);
      between_members_ = result == Z_STREAM_END;
      if (result == Z_BUF_ERROR) {
        return DataLoss(name(),
                        ": cut off: the compressed data ends early, after ",
                        total_, " inflated bytes");
      }
      if (result != Z_OK && result != Z_STREAM_END) {
        return DataLoss(name(), ": corrupt compressed data: ",
                        zlib_.msg != nullptr ? zlib_.msg : zError(result));
      }
    }
    count -= zlib_.avail_out;
    total_ += count;
    if (total_ > limit_) return PastInflatedLimit(name(), limit_);
    return count;
  }

  const StreamPtr packed_;
  const Framing framing_;
  const int64_t limit_;
  z_stream zlib_ = {};
  bool ready_;
  bool between_members_ = false;
  int64_t total_ = 0;
  char input_[32 << 10];
};

absl::StatusOr<int64_t> CheckGzip(const InputFile& file,
                                  std::optional<int64_t> limit) {
  ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head(kSniffBytes));
  if (!head.starts_with("\x1f\x8b"))
    return WrongContent(file.name(), "gzip-compressed data", head);
  return limit ? *limit : InflatedLimit(file.size());
}

absl::Status ForEachPiece(
    const InputFile& file, int64_t limit,
    absl::FunctionRef<absl::Status(std::string_view)> visit) {
  const StreamPtr stream = InflateStream(StreamOf(file), Framing::kGzip, limit);
  std::string piece(kPieceBytes, '\0');
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const size_t got,
                          stream->Read(piece.data(), kPieceBytes));
    if (got == 0) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(visit({piece.data(), got}));
  }
}

// Fails unless `packed` is valid and inflates to exactly `size` bytes.
absl::StatusOr<Tensor> InflateExactly(std::string_view packed, int64_t size) {
  ABSL_ASSIGN_OR_RETURN(Tensor bytes, AllocateBytes(size));
  const std::unique_ptr<libdeflate_decompressor,
                        void (*)(libdeflate_decompressor*)>
      inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (inflater == nullptr)
    return absl::ResourceExhaustedError("no memory to inflate it");
  int64_t done = 0;
  while (!packed.empty()) {
    size_t used = 0, made = 0;
    if (libdeflate_gzip_decompress_ex(inflater.get(), packed.data(),
                                      packed.size(),
                                      bytes.mutable_data() + done, size - done,
                                      &used, &made) != LIBDEFLATE_SUCCESS) {
      break;
    }
    done += made;
    packed.remove_prefix(
        std::min(packed.find_first_not_of('\0', used), packed.size()));
  }
  if (!packed.empty() || done != size)
    return DataLoss("corrupt compressed data");
  return bytes;
}

}  // namespace

absl::StatusOr<int64_t> InflatedLimit(int64_t packed_bytes) {
  const std::string chosen =
      internal::FromEnvironment({"HEADRACE_MAX_INFLATED_BYTES"});
  if (chosen.empty()) {
    return std::clamp<int64_t>(packed_bytes, 16 << 20, int64_t{1} << 50) * 64;
  }
  if (int64_t limit; absl::SimpleAtoi(chosen, &limit) && limit >= 0)
    return limit;
  return InvalidArgument(
      "HEADRACE_MAX_INFLATED_BYTES: expected a count of bytes, found ",
      Quoted(chosen));
}

absl::Status PastInflatedLimit(std::string_view name, int64_t limit) {
  return DataLoss(name, ": inflates to more than the limit of ", limit,
                  " bytes, which HEADRACE_MAX_INFLATED_BYTES raises");
}

absl::StatusOr<Tensor> Gunzip(const InputFile& file,
                              std::optional<int64_t> limit) {
  ABSL_ASSIGN_OR_RETURN(const int64_t most, CheckGzip(file, limit));
  ABSL_ASSIGN_OR_RETURN(const Tensor bytes, file.ReadAll());
  const std::string_view packed = AsText(bytes);

  // A valid gzip file of one member ends with its inflated size. Try that size
  // if it is small enough to be plausible.
  constexpr int64_t kUsualRatio = 16;
  if (packed.size() >= 4) {
    const int64_t claimed = LittleEndian(packed.substr(packed.size() - 4));
    if (claimed <= std::min(most, kUsualRatio * file.size() + kPieceBytes)) {
      if (auto inflated = InflateExactly(packed, claimed); inflated.ok())
        return inflated;
    }
  }

  // Otherwise stream through the data once to measure it, which also gives the
  // exact error if it is damaged.
  int64_t size = 0;
  ABSL_RETURN_IF_ERROR(
      ForEachPiece({file.name(), bytes}, most, [&](std::string_view piece) {
        size += std::ssize(piece);
        return absl::OkStatus();
      }));
  absl::StatusOr<Tensor> inflated = InflateExactly(packed, size);
  if (!inflated.ok()) return WithContext(inflated.status(), file.name());
  return inflated;
}

StreamPtr InflateStream(StreamPtr packed, Framing framing, int64_t limit) {
  return std::make_unique<Inflater>(std::move(packed), framing, limit);
}

}  // namespace headrace
