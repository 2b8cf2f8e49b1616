#include "headrace/datasets/storage/bytes.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace headrace {

struct GrowingBytes::Pages {
  ~Pages() {
    if (size > 0) munmap(data, size);
  }

  void* data = nullptr;
  int64_t size = 0;
};

absl::StatusOr<std::byte*> GrowingBytes::Extend(int64_t count) {
  if (pages_ == nullptr) pages_ = std::make_shared<Pages>();
  auto& [data, capacity] = *pages_;
  if (capacity == 0 || count > capacity - size_) {
    // Round a large size up to whole huge pages: the kernel then aligns the
    // mapping, and so can back it with them.
    constexpr int64_t kHugePage = 2 << 20;
    int64_t wanted =
        std::max({size_ + count, capacity + capacity / 2, int64_t{1}});
    if (wanted > kHugePage / 2) wanted += -wanted & (kHugePage - 1);
    void* moved = capacity == 0
                      ? mmap(nullptr, wanted, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : mremap(data, capacity, wanted, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED)
      return absl::ResourceExhaustedError(
          absl::StrCat("cannot allocate ", wanted, " bytes"));
    madvise(moved, wanted, MADV_HUGEPAGE);
    data = moved;
    capacity = wanted;
  }
  return static_cast<std::byte*>(data) + std::exchange(size_, size_ + count);
}

absl::StatusOr<Tensor> GrowingBytes::Finish(DType dtype, Dims shape) && {
  ABSL_CHECK(CheckedByteSize(shape, SizeOf(dtype)).value_or(-1) == size_);
  if (size_ == 0) return Tensor::Allocate(dtype, shape);
  void* data = pages_->data;
  return Tensor::Wrap(data, dtype, shape, {}, std::move(pages_));
}

absl::StatusOr<Tensor> AllocateBytes(int64_t count) {
  constexpr int64_t kLargestPooled = int64_t{8} << 20;
  if (count <= kLargestPooled) return Tensor::Allocate(DType::kUInt8, {count});
  GrowingBytes bytes;
  ABSL_RETURN_IF_ERROR(bytes.Extend(count).status());
  return std::move(bytes).Finish(DType::kUInt8, {count});
}

Tensor AsBytes(std::string_view text) {
  return *Tensor::Wrap(
      static_cast<const void*>(text.empty() ? "" : text.data()), DType::kUInt8,
      {std::ssize(text)});
}

}  // namespace headrace
