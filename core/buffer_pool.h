// Memory for tensors and scratch. Touching fresh pages costs as much as a copy,
// so a large buffer returns to a bounded, process-wide pool when its last
// holder lets go. All of this is thread-safe, and works in a forked child.

#ifndef HEADRACE_CORE_BUFFER_POOL_H_
#define HEADRACE_CORE_BUFFER_POOL_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "headrace/core/status.h"

namespace headrace {

inline constexpr size_t kBufferAlignment = 64;

using Buffer = std::shared_ptr<std::byte>;

// Uninitialised, aligned and never null, even for no bytes. Fails with
// kResourceExhausted.
absl::StatusOr<Buffer> AllocateBuffer(int64_t bytes);

// The most bytes of idle buffers that the pool keeps: 256 MiB by default. The
// buffer that has been idle longest goes back to the system first. 0 turns
// pooling off.
void SetBufferPoolLimit(int64_t bytes);
int64_t BufferPoolLimit();

int64_t BufferPoolIdleBytes();

}  // namespace headrace

#endif  // HEADRACE_CORE_BUFFER_POOL_H_
