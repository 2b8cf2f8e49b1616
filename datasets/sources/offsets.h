#ifndef HEADRACE_DATASETS_SOURCES_OFFSETS_H_
#define HEADRACE_DATASETS_SOURCES_OFFSETS_H_

#include <algorithm>
#include <cstdint>

#include "absl/types/span.h"
#include "headrace/core/status.h"

namespace headrace::internal {

// Offsets cut `count` entries into runs, one for each sample.
inline absl::Status CheckOffsets(absl::Span<const int64_t> offsets,
                                 int64_t count) {
  if (!offsets.empty() && offsets.front() >= 0 && offsets.back() <= count &&
      std::ranges::is_sorted(offsets))
    return absl::OkStatus();
  return InvalidArgument("offsets must ascend, within ", count, " entries");
}

// The step between the samples that a fingerprint looks at.
inline int64_t FingerprintStride(int64_t samples) { return samples / 4096 + 1; }

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_OFFSETS_H_
