#ifndef HEADRACE_DATASETS_STORAGE_NAME_LIST_H_
#define HEADRACE_DATASETS_STORAGE_NAME_LIST_H_

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::internal {

// A compact list for millions of names: each takes four bytes besides its text.
// It grows by blocks, and so never holds two copies while it grows.
class NameList {
 public:
  void Add(std::string_view name) {
    if (size() % kNamesPerBlock == 0) {
      if (!blocks_.empty()) blocks_.back().shrink_to_fit();
      blocks_.emplace_back();
    }
    ends_.push_back(static_cast<uint32_t>(blocks_.back().append(name).size()));
  }

  int64_t size() const { return std::ssize(ends_); }

  std::string_view operator[](int64_t index) const {
    const uint32_t start = index % kNamesPerBlock == 0 ? 0 : ends_[index - 1];
    return std::string_view(blocks_[index / kNamesPerBlock])
        .substr(start, ends_[index] - start);
  }

 private:
  static constexpr int64_t kNamesPerBlock = 1024;

  std::vector<std::string> blocks_;
  std::deque<uint32_t> ends_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_NAME_LIST_H_
