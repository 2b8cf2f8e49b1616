// Making and comparing tensors in tests and benchmarks.

#ifndef HEADRACE_TESTS_SUPPORT_TENSORS_H_
#define HEADRACE_TESTS_SUPPORT_TENSORS_H_

#include <cstdint>
#include <initializer_list>
#include <string>

#include "gtest/gtest.h"
#include "headrace/core/tensor.h"

namespace headrace::test {

template <class T>
Tensor Make(Dims shape, std::initializer_list<T> values) {
  return Tensor::FromValues<T>(shape, values).value();
}

// Integers over their whole range, and floats in [-100, 100).
Tensor Noise(DType dtype, Dims shape, uint64_t seed = 0);

// Where a guarded tensor touches an unreadable page.
enum class Guard { kBefore, kAfter };

// A row-major copy whose first or last byte is `gap` bytes from an unreadable
// page. A gap that is no multiple of the element size misaligns it.
Tensor Guarded(const Tensor& tensor, Guard side = Guard::kAfter, int gap = 0);

// The elements in row-major order, read one by one.
std::string BytesOf(const Tensor& tensor);

// The same dtype, shape and bits, at any strides. All NaNs are equal.
testing::AssertionResult SameBits(const Tensor& actual, const Tensor& expected);

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_TENSORS_H_
