#include "headrace/datasets/storage/http/trust.h"

#include <openssl/ssl.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <utility>

#include "headrace/core/environment.h"
#include "headrace/core/fork.h"

namespace headrace::internal {
namespace {

std::string SystemBundle() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                           "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return "";
}

CURLcode UseSharedStore(CURL*, void* context, void* data) {
  const auto& [bundle, folders] = *static_cast<const Trust*>(data);
  static constinit std::mutex mutex;
  const ForkSafeLock lock(mutex);
  X509_STORE*& store = MakeOnce([] {
    return std::map<std::pair<std::string, std::string>, X509_STORE*>();
  })[{bundle, folders}];
  if (store == nullptr) {
    store = X509_STORE_new();
    if (X509_STORE_load_locations(
            store, bundle.empty() ? nullptr : bundle.c_str(),
            folders.empty() ? nullptr : folders.c_str()) != 1) {
      X509_STORE_free(std::exchange(store, nullptr));
      return CURLE_SSL_CACERT_BADFILE;
    }
    // As in curl, an intermediate authority may be trusted without its root.
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  }
  X509_STORE_up_ref(store);
  SSL_CTX_set_cert_store(static_cast<SSL_CTX*>(context), store);
  return CURLE_OK;
}

}  // namespace

Trust::Trust(std::string given) : bundle(std::move(given)) {
  if (!bundle.empty()) return;
  bundle = FromEnvironment({"CURL_CA_BUNDLE", "SSL_CERT_FILE"},
                           MakeOnce([] { return SystemBundle(); }));
  folders =
      FromEnvironment({"SSL_CERT_DIR"}, bundle.empty() ? "/etc/ssl/certs" : "");
}

void Trust::Install(CURL* curl) {
  for (const CURLoption path : {CURLOPT_CAINFO, CURLOPT_CAPATH,
                                CURLOPT_PROXY_CAINFO, CURLOPT_PROXY_CAPATH})
    curl_easy_setopt(curl, path, static_cast<const char*>(nullptr));
  curl_easy_setopt(curl, CURLOPT_SSL_CTX_FUNCTION, UseSharedStore);
  curl_easy_setopt(curl, CURLOPT_SSL_CTX_DATA, this);
}

}  // namespace headrace::internal
