// Inflating gzip data, of one member or several. Checksums are verified, and an
// error tells a cut-off file from a corrupt one. Each function takes a `limit`
// on the inflated bytes, which by default is InflatedLimit() of its input.

#ifndef HEADRACE_DATASETS_CODECS_ARCHIVE_GZIP_H_
#define HEADRACE_DATASETS_CODECS_ARCHIVE_GZIP_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/stream.h"

namespace headrace {

inline constexpr int64_t kDeflatesBestRatio = 1032;

// The most that a file of `packed_bytes` may inflate to: 1 GiB or 64 times its
// size, whichever is more, unless HEADRACE_MAX_INFLATED_BYTES gives a number.
absl::StatusOr<int64_t> InflatedLimit(int64_t packed_bytes);

// The error for data that inflates to more than `limit` bytes.
absl::Status PastInflatedLimit(std::string_view name, int64_t limit);

// Inflates the whole file at once with libdeflate, at over twice the speed of a
// stream. It does not allocate for a size that the file merely claims.
absl::StatusOr<Tensor> Gunzip(const InputFile& file,
                              std::optional<int64_t> limit = {});

// kBare is raw deflate data, without gzip's header and checksum, as in a zip
// member.
enum class Framing { kGzip, kBare };

StreamPtr InflateStream(StreamPtr packed, Framing framing, int64_t limit);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_ARCHIVE_GZIP_H_
