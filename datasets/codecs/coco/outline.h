// An object's mask as COCO stores it: polygons, or run lengths down the
// columns. The pixels are those of pycocotools.

#ifndef HEADRACE_DATASETS_CODECS_COCO_OUTLINE_H_
#define HEADRACE_DATASETS_CODECS_COCO_OUTLINE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/status.h"

namespace headrace::coco {

class Outline {
 public:
  // It has no pixels.
  Outline() = default;

  // `ends` cuts `xy` into polygons.
  static absl::StatusOr<Outline> OfPolygons(absl::Span<const double> xy,
                                            absl::Span<const size_t> ends);

  // Runs of zeros and ones in turn, as numbers or in COCO's letters.
  static absl::StatusOr<Outline> OfRuns(absl::Span<const double> runs,
                                        int64_t height, int64_t width);
  static absl::StatusOr<Outline> OfLetters(std::string_view letters,
                                           int64_t height, int64_t width);

  // Adds the pixels of `other`. Both are of runs for one size, or this is new.
  void Join(const Outline& other);

  // The x, y, width and height of the box around the corners or the runs, if
  // there are any.
  std::optional<std::array<float, 4>> Bounds() const;

  // Fails if it is of runs for another size.
  absl::Status CheckSize(int64_t height, int64_t width) const;

  // About how many steps Paint() takes, besides those that set pixels.
  int64_t Work() const;

  // Sets the object's pixels to 1 in [width,height] bytes. CheckSize() must
  // pass.
  void Paint(int64_t height, int64_t width, uint8_t* columns) const;

 private:
  // For each polygon its count of corners, then their x and y in fifths of a
  // pixel; or where each run of ones starts and ends.
  std::vector<int32_t> numbers_;
  int32_t height_ = 0, width_ = 0;  // 0 for polygons.
};

}  // namespace headrace::coco

#endif  // HEADRACE_DATASETS_CODECS_COCO_OUTLINE_H_
