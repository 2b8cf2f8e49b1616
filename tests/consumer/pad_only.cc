// The smallest use of headrace. It must link no codec and no network code.

#include <cstdio>

#include "headrace/kernels/pad/pad.h"

int main() {
  const float values[] = {1, 2, 4};
  const auto x = headrace::Tensor::Wrap(values, headrace::DType::kFloat32, {3});
  const auto padded =
      headrace::Pad(*x, {.pad_width = 2, .mode = headrace::PadMode::kReflect});
  if (!padded.ok()) return 1;
  for (const float value : padded->values<float>()) std::printf("%g\n", value);
}
