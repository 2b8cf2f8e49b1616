#include "headrace/datasets/codecs/coco/outline.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace headrace::coco {
namespace {

constexpr int kFine = 5;  // Steps in a pixel.

struct Corner {
  int64_t x, y;
};

// Towards zero after adding a half, also below zero.
// NOLINTNEXTLINE(bugprone-incorrect-roundings): this is how pycocotools rounds.
int64_t Rounded(double value) { return static_cast<int64_t>(value + 0.5); }

template <class Visit>
void ForEachEdge(absl::Span<const int32_t> xy, const Visit& visit) {
  for (size_t i = 0; i < xy.size(); i += 2) {
    const size_t next = i + 2 < xy.size() ? i + 2 : 0;
    visit(Corner{xy[i], xy[i + 1]}, Corner{xy[next], xy[next + 1]});
  }
}

template <class Visit>
void ForEachPolygon(absl::Span<const int32_t> numbers, const Visit& visit) {
  for (size_t at = 0; at < numbers.size(); at += 1 + 2 * numbers[at])
    visit(numbers.subspan(at + 1,
                          2 * size_t{static_cast<uint32_t>(numbers[at])}));
}

// Walks the edge in fine steps along its longer axis. Where it crosses the
// middle of a column, adds the position of the first pixel below it.
void AddCrossings(Corner from, Corner to, int64_t height, int64_t width,
                  std::vector<int64_t>& crossings) {
  const bool is_steep = std::abs(to.y - from.y) > std::abs(to.x - from.x);
  if (is_steep ? from.y > to.y : from.x > to.x) std::swap(from, to);
  const int64_t steps = is_steep ? to.y - from.y : to.x - from.x;
  if (steps == 0) return;
  const double slope =
      static_cast<double>(is_steep ? to.x - from.x : to.y - from.y) /
      static_cast<double>(steps);
  const auto at = [&](int64_t step) {
    const int64_t across =
        Rounded(static_cast<double>(is_steep ? from.x : from.y) +
                slope * static_cast<double>(step));
    return is_steep ? Corner{across, from.y + step}
                    : Corner{from.x + step, across};
  };
  Corner last = at(0);
  for (int64_t step = 1; step <= steps; ++step) {
    const Corner before = std::exchange(last, at(step));
    const int64_t x = std::min(before.x, last.x),
                  y = std::min(before.y, last.y);
    if (before.x == last.x || x % kFine != kFine / 2 || x / kFine >= width)
      continue;
    const int64_t row = y < 0 ? 0 : (y + kFine / 2) / kFine;
    crossings.push_back(x / kFine * height + std::min(row, height));
  }
}

}  // namespace

absl::StatusOr<Outline> Outline::OfPolygons(absl::Span<const double> xy,
                                            absl::Span<const size_t> ends) {
  constexpr double kFarthest = 1 << 24;
  Outline outline;
  outline.numbers_.reserve(xy.size() + ends.size());
  size_t first = 0;
  for (const size_t end : ends) {
    // As in pycocotools, a lone number after three or more corners is ignored.
    const size_t lone = (end - first) % 2;
    if ((lone != 0 && end - first < 6) || end - first > size_t{1} << 28)
      return DataLoss("a polygon has ", end - first, " coordinates");
    outline.numbers_.push_back(static_cast<int32_t>((end - first) / 2));
    for (; first < end - lone; ++first) {
      if (!(std::abs(xy[first]) <= kFarthest))
        return DataLoss("a polygon has a corner at ", xy[first]);
      outline.numbers_.push_back(
          static_cast<int32_t>(Rounded(kFine * xy[first])));
    }
    first = end;
  }
  if (first != xy.size())
    return DataLoss("a segmentation is no list of polygons");
  return outline;
}

absl::StatusOr<Outline> Outline::OfRuns(absl::Span<const double> runs,
                                        int64_t height, int64_t width) {
  if (height < 1 || width < 1 || height > INT32_MAX / width)
    return DataLoss("a segmentation claims a size of ", height, " by ", width);
  Outline outline;
  outline.height_ = static_cast<int32_t>(height);
  outline.width_ = static_cast<int32_t>(width);
  outline.numbers_.reserve(runs.size());
  auto left = static_cast<double>(height * width);
  for (const double run : runs) {
    if (!(run >= 0 && run <= left) || run != std::trunc(run))
      return DataLoss("a run of ", run, " does not fit a segmentation of ",
                      height, " by ", width);
    left -= run;
    outline.numbers_.push_back(
        static_cast<int32_t>(height * width - static_cast<int64_t>(left)));
  }
  outline.numbers_.resize(runs.size() / 2 * 2);
  return outline;
}

// A number takes five bits from each letter after '0', lowest first, while the
// sixth bit is set. It is signed, and from the fourth on it is the difference
// from the run before last.
absl::StatusOr<Outline> Outline::OfLetters(std::string_view letters,
                                           int64_t height, int64_t width) {
  std::vector<double> runs;
  int64_t value = 0;
  int bits = 0;
  for (const char letter : letters) {
    const int code = letter - '0';
    if (code < 0 || code > 63 || bits > 30)
      return DataLoss("a segmentation's counts are not COCO's letters");
    value |= int64_t{code & 31} << bits;
    bits += 5;
    if ((code & 32) != 0) continue;
    if ((code & 16) != 0) value -= int64_t{1} << bits;
    runs.push_back(static_cast<double>(value) +
                   (runs.size() > 2 ? runs[runs.size() - 2] : 0));
    value = bits = 0;
  }
  if (bits != 0) return DataLoss("a segmentation's counts are cut off");
  return OfRuns(runs, height, width);
}

void Outline::Join(const Outline& other) {
  numbers_.insert(numbers_.end(), other.numbers_.begin(), other.numbers_.end());
  height_ = other.height_;
  width_ = other.width_;
}

std::optional<std::array<float, 4>> Outline::Bounds() const {
  float left = HUGE_VALF, top = HUGE_VALF, right = -HUGE_VALF,
        bottom = -HUGE_VALF;
  const auto cover = [&](int64_t x, int64_t y, float steps) {
    left = std::min(left, static_cast<float>(x) / steps);
    right = std::max(right, static_cast<float>(x) / steps);
    top = std::min(top, static_cast<float>(y) / steps);
    bottom = std::max(bottom, static_cast<float>(y) / steps);
  };
  if (height_ == 0) {
    ForEachPolygon(numbers_, [&](absl::Span<const int32_t> xy) {
      for (size_t i = 0; i < xy.size(); i += 2) cover(xy[i], xy[i + 1], kFine);
    });
  }
  for (size_t i = 0; height_ != 0 && i < numbers_.size(); i += 2) {
    const int64_t first = numbers_[i], last = numbers_[i + 1] - 1;
    if (last < first) continue;
    const bool wraps = first / height_ != last / height_;
    cover(first / height_, wraps ? 0 : first % height_, 1);
    cover(last / height_ + 1, wraps ? height_ : last % height_ + 1, 1);
  }
  if (left > right) return std::nullopt;
  return std::array{left, top, right - left, bottom - top};
}

absl::Status Outline::CheckSize(int64_t height, int64_t width) const {
  if (height_ == 0 || (height_ == height && width_ == width))
    return absl::OkStatus();
  return DataLoss("a segmentation is ", height_, " by ", width_,
                  ", but its image is ", height, " by ", width);
}

int64_t Outline::Work() const {
  int64_t steps = std::ssize(numbers_);
  if (height_ != 0) return steps;
  ForEachPolygon(numbers_, [&](absl::Span<const int32_t> xy) {
    ForEachEdge(xy, [&](Corner from, Corner to) {
      steps += std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
    });
  });
  return steps;
}

void Outline::Paint(int64_t height, int64_t width, uint8_t* columns) const {
  std::vector<int64_t> changes;
  const auto paint = [&] {
    if (changes.size() % 2 != 0) changes.push_back(height * width);
    for (size_t i = 0; i < changes.size(); i += 2)
      std::memset(columns + changes[i], 1, changes[i + 1] - changes[i]);
    changes.clear();
  };
  if (height_ != 0) {
    changes.assign(numbers_.begin(), numbers_.end());
    return paint();
  }
  ForEachPolygon(numbers_, [&](absl::Span<const int32_t> xy) {
    ForEachEdge(xy, [&](Corner from, Corner to) {
      AddCrossings(from, to, height, width, changes);
    });
    std::ranges::sort(changes);
    paint();
  });
}

}  // namespace headrace::coco
