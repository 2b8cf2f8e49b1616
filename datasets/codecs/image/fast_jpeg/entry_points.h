// Huffman codes can only be read from the start, so a crop costs nearly as much
// as its whole image. But a dataset is read many times. Each reading notes
// where some units (JPEG's MCUs) start, and later ones jump there.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_ENTRY_POINTS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_ENTRY_POINTS_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "headrace/datasets/codecs/image/fast_jpeg/bits.h"

namespace headrace::internal {

// Those of one file. Point `i` is the state after (i + 1) * spacing() units.
class EntryPoints {
 public:
  // It keeps none.
  EntryPoints() = default;

  // For a file of `units` units, in about `most_bytes`.
  EntryPoints(uint64_t content, int64_t file_bytes, int64_t units,
              int64_t most_bytes);

  uint64_t content() const { return content_; }
  int64_t units() const { return units_; }
  int64_t spacing() const { return spacing_; }

  void Note(int64_t i, uint64_t position, const std::array<uint32_t, 3>& dc) {
    points_[i] = {static_cast<uint32_t>(position),
                  {static_cast<uint16_t>(dc[0]), static_cast<uint16_t>(dc[1]),
                   static_cast<uint16_t>(dc[2])}};
  }

  // Moves `cursor`, which is at the unit `from`, as near to `to` as is known,
  // within one restart interval. Returns the unit that it is then at.
  int64_t Jump(BitCursor& cursor, int64_t from, int64_t to) const;

 private:
  struct [[gnu::packed]] Point {
    uint32_t position;  // 0 until it is known.
    uint16_t dc[3];     // A coefficient has no more bits.
  };

  uint64_t content_ = 0;
  int64_t units_ = 0;
  int64_t spacing_ = INT64_MAX / 2;
  std::vector<Point> points_;
};

// Those of a dataset's files, which share a budget equally. Any number of
// threads may use it, and none waits.
class EntryPointStore {
 public:
  EntryPointStore(int64_t files, int64_t budget_bytes);
  EntryPointStore(const EntryPointStore&) = delete;
  EntryPointStore& operator=(const EntryPointStore&) = delete;
  ~EntryPointStore();

  // What was put there for the same bytes, or else new ones. Null for a file
  // that gets none.
  std::unique_ptr<EntryPoints> Take(int64_t index, std::string_view file,
                                    int64_t units);
  void Put(int64_t index, std::unique_ptr<EntryPoints> points);

 private:
  const int64_t bytes_each_;
  std::vector<std::atomic<EntryPoints*>> slots_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_ENTRY_POINTS_H_
