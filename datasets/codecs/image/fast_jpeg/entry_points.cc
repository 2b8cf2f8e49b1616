#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"

#include <libdeflate.h>

#include <algorithm>

#include "headrace/core/digest.h"

namespace headrace::internal {
namespace {

// Closer ones save less time than they take.
constexpr int64_t kFileBytesPerPoint = 256;

// A file's slot, its object and the allocator's own.
constexpr int64_t kOverheadBytes = 96;

// A smaller share would hold too few. The first files then get all of the
// budget.
constexpr int64_t kLeastBytesEach = 200;

}  // namespace

EntryPoints::EntryPoints(uint64_t content, int64_t file_bytes, int64_t units,
                         int64_t most_bytes)
    : content_(content), units_(units) {
  const int64_t most =
      std::min(file_bytes / kFileBytesPerPoint,
               (most_bytes - kOverheadBytes) / int64_t{sizeof(Point)});
  spacing_ = units / (most + 1) + 1;
  points_.resize(units / spacing_);
}

int64_t EntryPoints::Jump(BitCursor& cursor, int64_t from, int64_t to) const {
  for (int64_t i = to / spacing_; i * spacing_ > from; --i) {
    const Point point = points_[i - 1];
    // Another file may have the same checksum.
    if (point.position <= cursor.position || point.position > cursor.end)
      continue;
    cursor.position = point.position;
    cursor.dc = {point.dc[0], point.dc[1], point.dc[2]};
    return i * spacing_;
  }
  return from;
}

EntryPointStore::EntryPointStore(int64_t files, int64_t budget_bytes)
    : bytes_each_(std::max(budget_bytes / std::max<int64_t>(files, 1),
                           kLeastBytesEach)),
      slots_(std::min(files, budget_bytes / bytes_each_)) {}

EntryPointStore::~EntryPointStore() {
  for (const std::atomic<EntryPoints*>& slot : slots_) delete slot.load();
}

std::unique_ptr<EntryPoints> EntryPointStore::Take(int64_t index,
                                                   std::string_view file,
                                                   int64_t units) {
  if (index >= std::ssize(slots_) || file.size() > UINT32_MAX / 8)
    return nullptr;
  const uint64_t content =
      Digest()
          .Add(libdeflate_crc32(0, file.data(), file.size()))
          .Add(file.size())
          .value();
  std::unique_ptr<EntryPoints> points(slots_[index].exchange(nullptr));
  if (points != nullptr && points->content() == content &&
      points->units() == units)
    return points;
  return std::make_unique<EntryPoints>(content, std::ssize(file), units,
                                       bytes_each_);
}

void EntryPointStore::Put(int64_t index, std::unique_ptr<EntryPoints> points) {
  if (points != nullptr) delete slots_[index].exchange(points.release());
}

}  // namespace headrace::internal
