#ifndef HEADRACE_DATASETS_STORAGE_NETWORK_H_
#define HEADRACE_DATASETS_STORAGE_NETWORK_H_

namespace headrace {

// Lets readers take http://, https:// and s3:// names, through libcurl. Call it
// once, first. A program that does not links no network code.
void EnableRemoteStorage();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_NETWORK_H_
