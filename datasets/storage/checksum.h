// The checksums that datasets are published with. They are written out here
// because a crypto library would be larger than all the rest of the wheel.

#ifndef HEADRACE_DATASETS_STORAGE_CHECKSUM_H_
#define HEADRACE_DATASETS_STORAGE_CHECKSUM_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace headrace {

class Checksum {
 public:
  enum Kind { kMd5, kSha256 };

  explicit Checksum(Kind kind);

  Checksum& Add(std::string_view bytes);

  // The checksum of all bytes added so far, in lower-case hex.
  std::string Hex() const;

 private:
  static constexpr size_t kBlock = 64;

  Kind kind_;
  std::array<uint32_t, 8> state_;
  std::array<char, kBlock> pending_;
  uint64_t size_ = 0;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_CHECKSUM_H_
