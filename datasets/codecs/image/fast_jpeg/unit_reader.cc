#include "headrace/datasets/codecs/image/fast_jpeg/unit_reader.h"

#include <algorithm>
#include <memory>

namespace headrace::internal {

UnitReader::UnitReader(const UnitScan& scan, uint8_t* buffer,
                       const EntryPoints& known, EntryPoints& noted)
    : scan_(scan), buffer_(buffer), known_(known), noted_(noted) {
  Enter(0);
}

void UnitReader::MoveTo(const UnitPlace& place) {
  unit_ = place.unit;
  cursor_.position = place.position;
  cursor_.dc = place.dc;
}

// Goes to the start of the restart interval that has `unit`.
bool UnitReader::Enter(int64_t unit) {
  const int64_t interval = unit / scan_.interval;
  unit_ = interval * scan_.interval;
  interval_end_ = unit_ + scan_.interval;
  return scan_.data.Enter(interval, cursor_);
}

int64_t UnitReader::Advance(const UnitLayout& layout, int64_t most,
                            int16_t* coefficients) {
  if (cursor_.position >= cursor_.limit || cursor_.position < cursor_.base)
    scan_.data.Load(cursor_, buffer_);
  const int64_t done =
      ReadUnits(layout, cursor_, unit_, std::min(most, interval_end_ - unit_),
                coefficients, noted_);
  unit_ += done;
  return done;
}

bool UnitReader::SkipTo(int64_t unit) {
  if (unit >= interval_end_ && !Enter(unit)) return false;
  if (unit == unit_) return true;
  unit_ = known_.Jump(cursor_, unit_, unit);
  while (unit_ < unit) {
    if (Advance(scan_.layout, unit - unit_, nullptr) == 0) return false;
  }
  return true;
}

bool UnitReader::Read(int64_t first, int64_t count, int16_t* coefficients) {
  if (!SkipTo(first)) return false;
  int64_t done = Advance(scan_.layout, count, coefficients);
  if (done == 0) return false;
  while (done < count) {
    UnitLayout rest = scan_.layout;
    for (UnitLayout::Block& block : rest.blocks)
      block.offset += done * block.step;
    if (!SkipTo(first + done) || Advance(rest, count - done, coefficients) == 0)
      return false;
    done = unit_ - first;
  }
  return true;
}

namespace {

// A reader that has its own buffer, and neither uses nor notes entry points.
struct Scout {
  explicit Scout(const UnitScan& scan)
      : reader(scan, buffer.get(), none, none) {}

  bool Skip(int64_t units) {
    return reader.SkipTo(reader.place().unit + units);
  }

  const std::unique_ptr<uint8_t[]> buffer =
      std::make_unique_for_overwrite<uint8_t[]>(ScanData::kBufferBytes);
  EntryPoints none;
  UnitReader reader;
};

// The places from bit `first` to `last`, if a unit starts there. Codes that are
// out of step may be invalid, and the guess then starts afresh further on.
std::vector<UnitPlace> Guess(const UnitScan& scan, uint64_t first,
                             uint64_t last) {
  constexpr int64_t kUnitsApart = 16, kMostTries = 64, kBitsOn = 101;
  Scout scout(scan);
  std::vector<UnitPlace> places = {{.position = first}};
  scout.reader.MoveTo(places[0]);
  for (int64_t tries = first == 0 ? 1 : kMostTries;
       places.back().position < last;) {
    if (scout.Skip(kUnitsApart)) {
      places.push_back(scout.reader.place());
      continue;
    }
    const uint64_t next = places.back().position + kBitsOn;
    if (--tries == 0 || next >= last) break;
    places = {{.position = next}};
    scout.reader.MoveTo(places[0]);
  }
  return places;
}

}  // namespace

std::vector<UnitPlace> FindPlaces(const UnitScan& scan, uint64_t bits,
                                  const ThreadShare& share) {
  std::vector<std::vector<UnitPlace>> guesses(share.parts());
  share.Run([&](int64_t part) {
    const auto all = static_cast<int64_t>(bits);
    guesses[part] =
        Guess(scan, share.Start(part, all), share.Start(part + 1, all));
  });
  std::vector<UnitPlace> known = {{}};
  Scout scout(scan);
  for (const std::vector<UnitPlace>& guessed : guesses) {
    scout.reader.MoveTo(known.back());
    auto met = guessed.begin();
    for (; met != guessed.end(); ++met) {
      while (scout.reader.place().position < met->position) {
        if (!scout.Skip(1)) return known;
      }
      known.push_back(scout.reader.place());
      if (known.back().position == met->position) break;
    }
    const UnitPlace right = known.back();
    for (auto later = met; later != guessed.end(); ++later) {
      UnitPlace& place = known.emplace_back(*later);
      place.unit += right.unit - met->unit;
      for (int c = 0; c < 3; ++c) place.dc[c] += right.dc[c] - met->dc[c];
    }
  }
  return known;
}

}  // namespace headrace::internal
