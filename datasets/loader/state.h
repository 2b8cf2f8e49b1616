// The stored form of a loader's position. docs/training.md describes it.

#ifndef HEADRACE_DATASETS_LOADER_STATE_H_
#define HEADRACE_DATASETS_LOADER_STATE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/datasets/loader/batch_builder.h"

namespace headrace::internal {

inline constexpr int64_t kMaxEpoch = int64_t{1}
                                     << 52;  // Exact in any JSON reader.

struct Progress {
  Cursor cursor;
  // The epoch that follows this pass, if SetEpoch has named one.
  std::optional<int64_t> next_epoch;
};

// `fingerprint` is that of the plan's dataset.
std::string EncodeState(const LoaderPlan& plan, uint64_t fingerprint,
                        const Progress& progress);

// Fails, with the reason, unless the state was saved with this plan's dataset
// and order.
absl::StatusOr<Progress> DecodeState(const LoaderPlan& plan,
                                     uint64_t fingerprint,
                                     std::string_view json);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_LOADER_STATE_H_
