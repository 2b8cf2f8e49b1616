// Blurs of one contiguous plane. `out` has its shape, and does not overlap it.
// Scratch memory is 64-byte aligned.

#ifndef HEADRACE_KERNELS_BLUR_BLUR_H_
#define HEADRACE_KERNELS_BLUR_BLUR_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace headrace {

struct PlaneSize {
  int64_t height = 0, width = 0;
};

// Pillow's SMOOTH filter, bit for bit. The outermost pixels stay as they are.
void Smooth(const uint8_t* in, PlaneSize size, uint8_t* out);

// torchvision's blur: a Gaussian cut to an odd number of taps, over a reflected
// border. It runs as two passes in float32, with the same bits on every target.
// torchvision's one convolution adds in another order, so a byte may be a level
// from its result.
class GaussianBlur {
 public:
  struct Axis {
    int64_t taps;
    double sigma;  // Positive.
  };

  GaussianBlur(Axis across, Axis down);

  int64_t ScratchBytes(PlaneSize size) const;

  // T is uint8_t or float.
  template <class T>
  void Run(const T* in, PlaneSize size, std::byte* scratch, T* out) const;

 private:
  // From the centre outwards.
  std::vector<float> across_, down_;
};

// Pillow's GaussianBlur, bit for bit: three box filters along each axis. A
// radius is from 0 to 10,000. The scratch memory is as large as the plane.
void BlurByBoxes(const uint8_t* in, PlaneSize size, double radius_across,
                 double radius_down, uint8_t* scratch, uint8_t* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_BLUR_BLUR_H_
