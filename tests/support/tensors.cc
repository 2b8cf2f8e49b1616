#include "headrace/tests/support/tensors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "headrace/core/random.h"
#include "headrace/core/value.h"

namespace headrace::test {
namespace {

void AppendBytes(const Tensor& tensor, int axis, const std::byte* data,
                 std::string& out) {
  if (axis == tensor.rank()) {
    out.append(reinterpret_cast<const char*>(data), tensor.element_size());
    return;
  }
  for (int64_t i = 0; i < tensor.shape()[axis]; ++i) {
    AppendBytes(tensor, axis + 1, data + i * tensor.strides()[axis], out);
  }
}

template <class T>
T Draw(RandomStream& random) {
  if constexpr (std::is_same_v<T, bool>) {
    return random.Chance(0.5);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random.Bits());
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(random.Uniform(-100, 100));
  } else if constexpr (IsComplex(kDTypeOf<T>)) {
    return T{Draw<typename T::value_type>(random),
             Draw<typename T::value_type>(random)};
  } else {
    return T::From(random.Uniform(-100, 100));
  }
}

}  // namespace

Tensor Noise(DType dtype, Dims shape, uint64_t seed) {
  Tensor tensor = Tensor::Allocate(dtype, shape).value();
  RandomStream random(MixBits(seed));
  VisitDType(dtype, [&]<class T>(T) {
    for (T& element : tensor.mutable_values<T>()) element = Draw<T>(random);
  });
  return tensor;
}

Tensor Guarded(const Tensor& tensor, Guard side, int gap) {
  const std::string bytes = BytesOf(tensor);
  const size_t page = getpagesize();
  const size_t usable = (bytes.size() + gap) / page * page + page;
  const size_t total = usable + 2 * page;
  auto* mapped = static_cast<char*>(
      mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ABSL_CHECK(mapped != MAP_FAILED &&
             mprotect(mapped + page, usable, PROT_READ | PROT_WRITE) == 0);
  char* data = mapped + page +
               (side == Guard::kBefore ? gap : usable - bytes.size() - gap);
  bytes.copy(data, bytes.size());
  const std::shared_ptr<char> owner(
      mapped, [total](char* start) { munmap(start, total); });
  return Tensor::Wrap(data, tensor.dtype(), tensor.shape(), {}, owner).value();
}

std::string BytesOf(const Tensor& tensor) {
  if (tensor.size() == 0) return {};
  if (tensor.is_contiguous())
    return std::string(reinterpret_cast<const char*>(tensor.data()),
                       tensor.byte_size());
  std::string bytes;
  AppendBytes(tensor, 0, tensor.data(), bytes);
  return bytes;
}

testing::AssertionResult SameBits(const Tensor& actual,
                                  const Tensor& expected) {
  if (actual.dtype() != expected.dtype() ||
      actual.shape() != expected.shape()) {
    return testing::AssertionFailure()
           << "got " << Describe(actual) << ", wanted " << Describe(expected);
  }
  const std::string got = BytesOf(actual);
  const std::string wanted = BytesOf(expected);
  if (got == wanted) return testing::AssertionSuccess();
  const size_t size = actual.element_size();
  for (size_t at = 0; at < got.size(); at += size) {
    if (std::memcmp(&got[at], &wanted[at], size) == 0) continue;
    const auto text = [&](const std::string& bytes) {
      return FormatValue(Tensor::Wrap(&bytes[at], actual.dtype(), {}).value());
    };
    if (text(got) == text(wanted) && text(got).find("nan") != std::string::npos)
      continue;
    return testing::AssertionFailure()
           << "element " << at / size << " of " << Describe(actual) << " is "
           << text(got) << ", wanted " << text(wanted);
  }
  return testing::AssertionSuccess();
}

}  // namespace headrace::test
