#ifndef HEADRACE_DATASETS_STORAGE_REMOTE_STORAGE_H_
#define HEADRACE_DATASETS_STORAGE_REMOTE_STORAGE_H_

#include <atomic>
#include <memory>

#include "headrace/datasets/storage/http/transfer.h"
#include "headrace/datasets/storage/storage.h"

namespace headrace::internal {

// The client is set at run time, so that only a program that asks links one.
inline constinit std::atomic<absl::Status (*)(const Request&, Receiver&)>
    http_client = nullptr;

// For URLs alone. It reads AWS's settings only if it `has_buckets` to serve.
absl::StatusOr<std::unique_ptr<const Storage>> OpenRemoteStorage(
    const RemoteOptions& options, bool has_buckets);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_REMOTE_STORAGE_H_
