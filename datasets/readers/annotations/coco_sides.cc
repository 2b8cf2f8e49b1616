#include "headrace/datasets/readers/annotations/coco_sides.h"

#include <cstdint>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace headrace::internal {
namespace {

// What the keypoint's twin may be called, in lower case, if this one is the
// left.
std::vector<std::string> NamesOnTheRight(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  std::vector<std::string> names = {
      absl::StrReplaceAll(lower, {{"left", "right"}})};
  constexpr size_t kLongestName = 256;
  for (size_t i = 0; i < name.size() && name.size() <= kLongestName; ++i) {
    const bool is_within_word = name[i] == 'l' && i > 0 &&
                                absl::ascii_isalpha(name[i - 1]) &&
                                absl::ascii_islower(name[i + 1]);
    if (lower[i] == 'l' && !is_within_word) names.emplace_back(lower)[i] = 'r';
  }
  return names;
}

}  // namespace

FlipPairs PairSides(absl::Span<const std::string> names) {
  std::map<std::string, int64_t> unpaired;
  for (int64_t i = 0; i < std::ssize(names); ++i)
    unpaired.emplace(absl::AsciiStrToLower(names[i]), i);
  FlipPairs pairs;
  for (const std::string& name : names) {
    const auto left = unpaired.find(absl::AsciiStrToLower(name));
    if (left == unpaired.end()) continue;
    for (const std::string& twin : NamesOnTheRight(name)) {
      const auto right = unpaired.find(twin);
      if (right == unpaired.end() || right == left) continue;
      pairs.push_back({left->second, right->second});
      unpaired.erase(left);
      unpaired.erase(right);
      break;
    }
  }
  return pairs;
}

}  // namespace headrace::internal
