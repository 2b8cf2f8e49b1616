#include "headrace/datasets/storage/network.h"

#include "headrace/datasets/storage/http/client.h"
#include "headrace/datasets/storage/remote_storage.h"

namespace headrace {

void EnableRemoteStorage() { internal::http_client = internal::HttpGet; }

}  // namespace headrace
