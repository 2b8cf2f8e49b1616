#ifndef HEADRACE_DATASETS_LOADER_STATS_H_
#define HEADRACE_DATASETS_LOADER_STATS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace headrace {

struct BadSample {
  int64_t index = 0;
  std::string message;  // Names the file and the cause.
};

// Totals over the batches that a loader has handed out.
struct LoaderStats {
  int64_t batches = 0;
  int64_t samples = 0;
  int threads = 0;

  // Seconds, summed over threads.
  double read_seconds = 0;
  double decode_seconds = 0;
  double transform_seconds = 0;

  // Seconds that the caller spent waiting for a batch, and between two calls.
  double wait_seconds = 0;
  double consumer_seconds = 0;

  // What limits the run: "read", "decode", "transform", "python" or "consumer".
  // Empty before the first batch.
  std::string_view limited_by;

  // Each sample that was skipped or replaced, once, in the order met.
  std::vector<BadSample> bad_samples;

  // Seconds in steps and datasets that are written in Python, summed over
  // threads. The other stages' seconds leave them out.
  double python_seconds = 0;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_LOADER_STATS_H_
