// Reads S3's replies. They are a few flat elements of text, which is too little
// to link an XML library for.

#ifndef HEADRACE_DATASETS_STORAGE_S3_XML_H_
#define HEADRACE_DATASETS_STORAGE_S3_XML_H_

#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/status.h"

namespace headrace::internal {

// The text of the first <tag>, or nothing.
std::string XmlText(std::string_view xml, std::string_view tag);

struct ListingPage {
  std::vector<std::string>
      keys;                // Those of objects, and then those of folders.
  std::string next_token;  // Empty on the last page.
};

// Parses a reply to ListObjectsV2. One that is not whole is kUnavailable.
absl::StatusOr<ListingPage> ParseListing(std::string_view xml);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_S3_XML_H_
