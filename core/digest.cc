#include "headrace/core/digest.h"

#include <algorithm>
#include <cstring>

#include "headrace/core/random.h"

namespace headrace {

Digest& Digest::Add(uint64_t word) {
  state_ = MixBits((state_ ^ word) + 0x9e3779b97f4a7c15);
  return *this;
}

Digest& Digest::Add(const void* bytes, size_t count) {
  Add(count);
  for (size_t done = 0; done < count; done += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(bytes) + done,
                std::min(sizeof word, count - done));
    Add(word);
  }
  return *this;
}

}  // namespace headrace
