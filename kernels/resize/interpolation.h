#ifndef HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_
#define HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/enum_names.h"
#include "headrace/core/params.h"

namespace headrace {

// Pillow's filters. All but the first widen as an image shrinks, which is
// antialiasing.
enum class Interpolation {
  kNearest,
  kBox,
  kBilinear,
  kHamming,
  kBicubic,
  kLanczos,
  // PyTorch's second nearest. With any other arithmetic it is kNearest.
  kNearestExact
};

constexpr auto EnumNames(Interpolation) {
  return std::to_array<EnumName<Interpolation>>(
      {{Interpolation::kNearest, "nearest"},
       {Interpolation::kBox, "box"},
       {Interpolation::kBilinear, "bilinear"},
       {Interpolation::kHamming, "hamming"},
       {Interpolation::kBicubic, "bicubic"},
       {Interpolation::kLanczos, "lanczos"}});
}

// Also takes Pillow's numbers, and 'nearest-exact'.
template <>
struct ParamTraits<Interpolation> {
  static std::string TypeName() { return "str | int"; }
  static std::vector<std::string_view> Choices() {
    return AllNames<Interpolation>();
  }
  static absl::StatusOr<Interpolation> FromValue(const Value& value) {
    using enum Interpolation;
    constexpr Interpolation kByNumber[] = {kNearest, kLanczos, kBilinear,
                                           kBicubic, kBox,     kHamming};
    if (const auto number = internal::ToInt(value, 0, std::size(kByNumber) - 1);
        number.ok())
      return kByNumber[*number];
    const auto* text = value.get<std::string>();
    const std::string name = text != nullptr ? *text : DescribeValue(value);
    if (name == "nearest-exact" || name == "nearest_exact")
      return kNearestExact;
    return ParseEnum<Interpolation>(name);
  }
  static Value ToValue(Interpolation field) {
    return field == Interpolation::kNearestExact ? "nearest-exact"
                                                 : NameOf(field);
  }
};

// Whose bits a resize has.
enum class Arithmetic {
  // Weights of 22 fractional bits. The two differ in which pass comes first.
  kPillow12,
  kPillow13,
  // PyTorch's resize with AVX2: of uint8, with weights of 16 bits, or of
  // float32. It has no box or hamming filter, and knows no alpha.
  kTorch
};

constexpr auto EnumNames(Arithmetic) {
  return std::to_array<EnumName<Arithmetic>>(
      {{Arithmetic::kPillow12, "pillow12"},
       {Arithmetic::kPillow13, "pillow13"},
       {Arithmetic::kTorch, "torch"}});
}

// What changes the last bits of PyTorch's resize of floats without
// antialiasing.
struct TorchVariant {
  // It then adds an image of three channels in another order.
  bool has_one_thread = false;
  // Some builds find a result's place in the source with a fused multiply-add.
  bool fuses_places = false;

  bool operator==(const TorchVariant&) const = default;
};

// All that decides a resize's bits, but for the sizes.
struct ResizeFilter {
  Interpolation interpolation = Interpolation::kBilinear;
  std::optional<bool> alpha;
  std::optional<Arithmetic> arithmetic;
  bool antialiases = true;  // Only PyTorch can do without.
  TorchVariant variant;

  bool is_nearest() const {
    return interpolation == Interpolation::kNearest ||
           interpolation == Interpolation::kNearestExact;
  }
  bool is_torch() const { return arithmetic == Arithmetic::kTorch; }

  absl::Status Check() const {
    if (!antialiases && !is_torch())
      return InvalidArgument(
          "antialias=False needs arithmetic='torch': Pillow's filters always "
          "antialias");
    if (!antialiases && interpolation == Interpolation::kLanczos)
      return InvalidArgument("lanczos needs antialias=True");
    if (!is_torch() || (interpolation != Interpolation::kBox &&
                        interpolation != Interpolation::kHamming))
      return absl::OkStatus();
    return InvalidArgument("arithmetic='torch' has no ", NameOf(interpolation),
                           " filter");
  }
};

inline void DeclareAlpha(ParamList& list, std::optional<bool>& alpha) {
  list.Optional("alpha", alpha,
                "Whether the last of 2 or 4 channels is alpha, by which the "
                "others are weighted. None leaves that to the image's file or "
                "PIL mode, and for a bare array is an error.")
      .OmittedIfNone();
}

namespace internal {

inline absl::Status AlphaIsUnknown(int64_t channels) {
  return Marked(InvalidArgument(
                    "an array does not say whether the last of its ", channels,
                    " channels is alpha; set alpha=True if it is, or "
                    "alpha=False if they are separate bands"),
                Mistake::kField);
}

}  // namespace internal

inline void DeclareArithmetic(ParamList& list,
                              std::optional<Arithmetic>& arithmetic) {
  list.Optional("arithmetic", arithmetic,
                "The library whose bits it has. None means pillow12. With "
                "torch, alpha=None means False.")
      .KeywordOnly()
      .OmittedIfNone();
}

}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESIZE_INTERPOLATION_H_
