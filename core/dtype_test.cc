#include "headrace/core/dtype.h"

#include <cmath>

#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

using test::Must;

TEST(DType, CodesAndNamesMapBothWays) {
  const std::vector<std::string_view> names = {
      "float32", "float64", "float16",  "uint8",     "int32",
      "int8",    "int64",   "bool",     "int16",     "uint16",
      "uint32",  "uint64",  "bfloat16", "complex64", "complex128"};
  EXPECT_EQ(AllNames<DType>(), names);
  for (int code = 0; code < std::ssize(names); ++code) {
    const DType dtype = Must(DTypeFromCode(code));
    EXPECT_EQ(NameOf(dtype), names[code]);
    EXPECT_EQ(Must(ParseEnum<DType>(names[code])), dtype);
    VisitDType(dtype, [&]<class T>(T) {
      EXPECT_EQ(kDTypeOf<T>, dtype);
      EXPECT_EQ(sizeof(T), static_cast<size_t>(SizeOf(dtype)));
    });
  }
}

TEST(DType, UnknownOnesListTheNames) {
  EXPECT_ERROR(ParseEnum<DType>("float"), kInvalidArgument, "'float'",
               "bfloat16, complex64");
  EXPECT_ERROR(DTypeFromCode(15), kInvalidArgument, "15", "12 bfloat16");
  EXPECT_ERROR(DTypeFromCode(-1), kInvalidArgument, "-1");
}

TEST(DType, TheDefaultIsAFloat) {
  EXPECT_EQ(DefaultDType(), DType::kFloat32);
  EXPECT_ERROR(SetDefaultDType(DType::kInt32), kInvalidArgument, "int32");
  ASSERT_OK(SetDefaultDType(DType::kBFloat16));
  EXPECT_EQ(DefaultDType(), DType::kBFloat16);
  ASSERT_OK(SetDefaultDType(DType::kFloat32));
}

// Every finite value survives a round trip, and each midpoint rounds to its
// even neighbour.
template <class T>
void CheckRounding(uint16_t infinity) {
  for (uint16_t bits = 0; bits + 1 < infinity; ++bits) {
    const double low = T{bits}.ToFloat();
    const double middle =
        (low + T{static_cast<uint16_t>(bits + 1)}.ToFloat()) / 2;
    ASSERT_EQ(T::From(low).bits, bits);
    ASSERT_EQ(T::From(-low).bits, bits | 0x8000);
    ASSERT_EQ(T::From(middle).bits, bits + bits % 2);
    ASSERT_EQ(T::From(std::nextafter(middle, 0)).bits, bits);
    ASSERT_EQ(T::From(std::nextafter(middle, HUGE_VAL)).bits, bits + 1);
  }
  EXPECT_EQ(T::From(1e300).bits, infinity);
  EXPECT_EQ(T::From(HUGE_VAL).ToFloat(), HUGE_VALF);
  EXPECT_TRUE(std::isnan(T::From(NAN).ToFloat()));
}

TEST(Half, RoundsOnceToNearestEven) {
  CheckRounding<Float16>(0x7c00);
  CheckRounding<BFloat16>(0x7f80);
  EXPECT_EQ(Float16{0x7bff}.ToFloat(), 65504.0f);
  EXPECT_EQ(Float16{1}.ToFloat(), 0x1p-24f);
  EXPECT_EQ(BFloat16::From(1.01171875).ToFloat(), 1.015625f);
}

}  // namespace
}  // namespace headrace
