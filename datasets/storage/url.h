#ifndef HEADRACE_DATASETS_STORAGE_URL_H_
#define HEADRACE_DATASETS_STORAGE_URL_H_

#include <string>
#include <string_view>

namespace headrace {

// The parts of a URL of any scheme, which joined give it back. A name that is
// no URL is all `path`.
struct UrlParts {
  std::string_view scheme;  // With "://".
  std::string_view user;    // With any password, and "@".
  std::string_view host;    // With any port.
  std::string_view path, query;
};
UrlParts SplitUrl(std::string_view name);

// Whether it starts with http://, https:// or s3://.
bool IsUrl(std::string_view name);

// "https://host:port", with any user and password.
std::string_view OriginOf(std::string_view url);

// For messages: without a user, a password or a query. A path stays as it is.
std::string Redacted(std::string_view name);

// Whether it has a password, or a query that seems to hold a signature or a
// token.
bool HoldsSecret(std::string_view name);

// What names the object for as long as it stays: all of it but a secret, and
// what goes with a signature.
std::string StableName(std::string_view name);

// All of it but the parameters of a signature. Another secret, such as a key,
// may be what chooses the object, so a cache takes a digest of this.
std::string UnsignedName(std::string_view name);

// With `ending` after its path, and so before a query.
std::string WithEnding(std::string_view name, std::string_view ending);

// The name of `file` in `folder`, with the folder's query.
std::string UrlBelow(std::string_view folder, std::string_view file);

// Percent signs for all but unreserved characters and those of `kept`; and
// back, with a space for "+".
std::string UrlEncoded(std::string_view text, std::string_view kept = "");
std::string UrlDecoded(std::string_view text);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_URL_H_
