#include "headrace/datasets/storage/checksum.h"

#include <bit>

#include "absl/strings/str_format.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace {
namespace {

using State = std::array<uint32_t, 8>;

// RFC 1321.
constexpr State kMd5Start = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
constexpr uint32_t kMd5Sines[] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a,
    0xa8304613, 0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be,
    0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340,
    0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8,
    0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c,
    0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
    0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92,
    0xffeff47d, 0x85845dd1, 0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1,
    0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

void MixMd5(std::string_view block, State& state) {
  constexpr int kTurns[4][4] = {
      {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  uint32_t words[16];
  for (int i = 0; i < 16; ++i) words[i] = LittleEndian({&block[4 * i], 4});
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
  for (int i = 0; i < 64; ++i) {
    const uint32_t mixed[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d,
                              c ^ (b | ~d)};
    const int word[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
    const uint32_t sum =
        a + mixed[i / 16] + kMd5Sines[i] + words[word[i / 16] % 16];
    a = d;
    d = c;
    c = b;
    b += std::rotl(sum, kTurns[i / 16][i % 4]);
  }
  state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
}

// FIPS 180-4.
constexpr State kSha256Start = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
constexpr uint32_t kSha256Roots[] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1,
    0x923f82a4, 0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3,
    0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
    0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147,
    0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
    0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
    0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
    0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208,
    0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

void MixSha256(std::string_view block, State& state) {
  using std::rotr;
  uint32_t w[64];
  for (int i = 0; i < 16; ++i) w[i] = BigEndian({&block[4 * i], 4});
  for (int i = 16; i < 64; ++i) {
    const uint32_t x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) + w[i - 7] +
           (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
  }
  State now = state;
#pragma GCC unroll 8
  for (int i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = now;
    const uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) +
                        ((e & f) ^ (~e & g)) + kSha256Roots[i] + w[i];
    const uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) +
                        ((a & b) ^ (a & c) ^ (b & c));
    now = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (int i = 0; i < 8; ++i) state[i] += now[i];
}

}  // namespace

Checksum::Checksum(Kind kind)
    : kind_(kind),
      state_(kind == kMd5 ? kMd5Start : kSha256Start),
      pending_() {}

Checksum& Checksum::Add(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t held = size_ % kBlock;
    const size_t taken = bytes.copy(&pending_[held], kBlock - held);
    bytes.remove_prefix(taken);
    size_ += taken;
    if (held + taken == kBlock)
      (kind_ == kMd5 ? MixMd5 : MixSha256)({pending_.data(), kBlock}, state_);
  }
  return *this;
}

std::string Checksum::Hex() const {
  // MD5 is little-endian and SHA-256 big-endian.
  const auto byte = [&](uint64_t word, int size, int i) {
    return static_cast<uint8_t>(word >> 8 * (kind_ == kMd5 ? i : size - 1 - i));
  };
  std::string padding = "\x80";
  padding.resize(1 + (kBlock - 9 - size_) % kBlock);
  for (int i = 0; i < 8; ++i)
    padding += static_cast<char>(byte(size_ * 8, 8, i));
  const State last = Checksum(*this).Add(padding).state_;

  std::string hex;
  for (int i = 0; i < (kind_ == kMd5 ? 16 : 32); ++i)
    absl::StrAppendFormat(&hex, "%02x", byte(last[i / 4], 4, i % 4));
  return hex;
}

}  // namespace headrace
