#include "headrace/datasets/storage/checksum.h"

#include "absl/strings/escaping.h"

namespace headrace {

Checksum::Checksum(Kind kind) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  const EVP_MD* const digest = kind == kMd5 ? EVP_md5() : EVP_sha256();
  if (context_ && EVP_DigestInit(context_.get(), digest) != 1) context_.reset();
}

Checksum& Checksum::Add(std::string_view bytes) {
  if (context_) EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Checksum::Hex() {
  unsigned char sum[EVP_MAX_MD_SIZE] = {};
  unsigned size = 0;
  if (context_) EVP_DigestFinal(context_.get(), sum, &size);
  context_.reset();
  return absl::BytesToHexString({reinterpret_cast<const char*>(sum), size});
}

}  // namespace headrace
