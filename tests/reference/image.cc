#include "headrace/tests/reference/image.h"

#include <cstring>

namespace headrace::reference {
namespace {

// Bounces off the ends, one reflection at a time. -1 is outside.
int64_t Source(int64_t at, int64_t size, Border border) {
  while (at < 0 || at >= size) {
    if (border == Border::kConstant) return -1;
    if (border == Border::kEdge || size == 1) return at < 0 ? 0 : size - 1;
    const int64_t repeat = border == Border::kSymmetric ? 1 : 0;
    at = at < 0 ? -at - repeat : 2 * (size - 1) - at + repeat;
  }
  return at;
}

const std::byte* At(const Tensor& image, int64_t c, int64_t y, int64_t x) {
  return image.data() + c * image.strides()[0] + y * image.strides()[1] +
         x * image.strides()[2];
}

template <class T>
T Read(const std::byte* data) {
  T value;
  std::memcpy(&value, data, sizeof value);
  return value;
}

}  // namespace

Tensor Crop(const Tensor& image, const Window& window) {
  const Shape& shape = image.shape();
  const int size = image.element_size();
  Tensor result =
      Tensor::Allocate(image.dtype(), {shape[0], window.height, window.width})
          .value();
  std::byte* out = result.mutable_data();
  for (int64_t c = 0; c < shape[0]; ++c) {
    for (int64_t row = 0; row < window.height; ++row) {
      for (int64_t column = 0; column < window.width; ++column, out += size) {
        const int64_t y = Source(window.top + row, shape[1], window.border);
        const int64_t x = Source(window.left + column, shape[2], window.border);
        std::memset(out, 0, size);
        if (y >= 0 && x >= 0) {
          std::memcpy(out, At(image, c, y, x), size);
        } else if (window.fill != nullptr) {
          std::memcpy(out, window.fill + c * size, size);
        }
      }
    }
  }
  return result;
}

template <class T>
Tensor Normalize(const Tensor& image, double multiplier, double divisor,
                 const std::vector<double>& mean,
                 const std::vector<double>& std) {
  const Shape& shape = image.shape();
  Tensor result = Tensor::Allocate(kDTypeOf<T>, shape).value();
  T* out = result.mutable_values<T>().data();
  for (int64_t c = 0; c < shape[0]; ++c) {
    for (int64_t y = 0; y < shape[1]; ++y) {
      for (int64_t x = 0; x < shape[2]; ++x) {
        const std::byte* in = At(image, c, y, x);
        const T value = image.dtype() == DType::kUInt8 ? Read<uint8_t>(in)
                        : image.dtype() == DType::kFloat32
                            ? Read<float>(in)
                            : static_cast<T>(Read<double>(in));
        *out++ = (value * static_cast<T>(multiplier) / static_cast<T>(divisor) -
                  static_cast<T>(mean[c % mean.size()])) /
                 static_cast<T>(std[c % std.size()]);
      }
    }
  }
  return result;
}

template Tensor Normalize<float>(const Tensor&, double, double,
                                 const std::vector<double>&,
                                 const std::vector<double>&);
template Tensor Normalize<double>(const Tensor&, double, double,
                                  const std::vector<double>&,
                                  const std::vector<double>&);

Tensor Flip(const Tensor& tensor, int axis) {
  Strides strides = tensor.strides();
  strides[axis] = -strides[axis];
  return tensor.View(tensor.shape(), strides,
                     (tensor.shape()[axis] - 1) * tensor.strides()[axis]);
}

Tensor Permute(const Tensor& tensor, const std::vector<int>& axes) {
  Shape shape;
  Strides strides;
  for (const int axis : axes) {
    shape.push_back(tensor.shape()[axis]);
    strides.push_back(tensor.strides()[axis]);
  }
  return tensor.View(shape, strides);
}

StridedImage AsImage(const Tensor& image) {
  const Shape& shape = image.shape();
  const Strides& strides = image.strides();
  return {image.data(), image.element_size(), shape[0],   shape[1],
          shape[2],     strides[0],           strides[1], strides[2]};
}

}  // namespace headrace::reference
