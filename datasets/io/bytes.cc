#include "headrace/datasets/io/bytes.h"

#include <sys/mman.h>

#include <memory>

namespace headrace {

absl::StatusOr<Tensor> AllocateBytes(int64_t count) {
  constexpr int64_t kLargestPooled = int64_t{8} << 20;
  if (count <= kLargestPooled) return Tensor::Allocate(DType::kUInt8, {count});
  void* data = mmap(nullptr, count, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) {
    return absl::ResourceExhaustedError(
        absl::StrCat("cannot allocate ", count, " bytes"));
  }
  madvise(data, count, MADV_HUGEPAGE);
  return Tensor::Wrap(data, DType::kUInt8, {count}, {},
                      std::shared_ptr<void>(data, [count](void* pages) {
                        munmap(pages, count);
                      }));
}

Tensor AsBytes(std::string_view text) {
  return *Tensor::Wrap(
      static_cast<const void*>(text.empty() ? "" : text.data()), DType::kUInt8,
      {std::ssize(text)});
}

}  // namespace headrace
