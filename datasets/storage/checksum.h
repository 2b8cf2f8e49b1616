#ifndef HEADRACE_DATASETS_STORAGE_CHECKSUM_H_
#define HEADRACE_DATASETS_STORAGE_CHECKSUM_H_

#include <openssl/evp.h>

#include <memory>
#include <string>
#include <string_view>

namespace headrace {

// The checksums that datasets are published with.
class Checksum {
 public:
  enum Kind { kMd5, kSha256 };

  explicit Checksum(Kind kind);

  Checksum& Add(std::string_view bytes);

  // Ends the sum, and gives it in lower-case hex. It is empty if libcrypto
  // refuses the kind, as it does MD5 in FIPS mode.
  std::string Hex();

 private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_CHECKSUM_H_
