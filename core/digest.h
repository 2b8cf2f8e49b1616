#ifndef HEADRACE_CORE_DIGEST_H_
#define HEADRACE_CORE_DIGEST_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace headrace {

// A 64-bit digest that detects accidental differences in data; it is not
// cryptographic. Stored formats hold it, so unlike absl::Hash it is the same in
// every process and release. It depends on how the data is split between calls.
class Digest {
 public:
  Digest& Add(uint64_t word);
  Digest& Add(const void* bytes, size_t count);
  Digest& Add(std::string_view text) { return Add(text.data(), text.size()); }

  uint64_t value() const { return state_; }

 private:
  uint64_t state_ = 0;
};

}  // namespace headrace

#endif  // HEADRACE_CORE_DIGEST_H_
