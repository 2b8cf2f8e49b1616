#include "headrace/datasets/codecs/npy/npy.h"

#include <complex>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "gtest/gtest.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using std::string_literals::operator""s;
using test::Make;
using test::Must;
using test::Noise;
using test::SameBits;

std::string RealFile(std::string_view name) {
  return test::DataPath(absl::StrCat("formats/npy/", name, ".npy"));
}

absl::StatusOr<Tensor> FromBytes(std::string_view bytes) {
  return ReadNpy(InputFile("x.npy", AsBytes(bytes)));
}

absl::StatusOr<Tensor> FromHeader(std::string_view header,
                                  std::string_view elements = "") {
  return FromBytes(absl::StrCat(
      "\x93NUMPY\1\0"s, std::string{static_cast<char>(header.size()), 0},
      header, elements));
}

std::string Header(std::string_view descriptor, std::string_view shape) {
  return absl::StrCat("{'descr': '", descriptor,
                      "', 'fortran_order': False, 'shape': ", shape, "}");
}

template <class T>
Tensor Counting() {
  Tensor x = Noise(kDTypeOf<T>, {2, 3, 4});
  T next = 0;
  for (T& value : x.mutable_values<T>())
    value = std::exchange(next, next + T{1});
  return x;
}

TEST(NpyTest, ReadsEveryVersionAndOrder) {
  REQUIRE_DATA(RealFile("numpy/v2_f32_c"));
  for (const std::string version : {"numpy/v2", "numpy/v3"}) {
    EXPECT_TRUE(SameBits(Must(ReadNpy(RealFile(version + "_f32_c"))),
                         Counting<float>()));
    EXPECT_TRUE(
        SameBits(Must(ReadNpy(RealFile(version + "_i64_big_endian_fortran"))),
                 Counting<int64_t>()));
  }
  for (const std::string layout :
       {"big_endian_fortran", "big_endian_standard", "little_endian_fortran",
        "little_endian_standard"}) {
    const Tensor real =
        Must(ReadNpy(RealFile("ndarray-npy/example_f64_" + layout)));
    EXPECT_TRUE(real.is_contiguous());
    EXPECT_TRUE(SameBits(real, Counting<double>())) << layout;
    const Tensor complex =
        Must(ReadNpy(RealFile("ndarray-npy/example_c64_" + layout)));
    EXPECT_EQ(complex.values<std::complex<double>>()[7],
              std::complex<double>(7, -7))
        << layout;
  }
  EXPECT_TRUE(SameBits(Must(ReadNpy(RealFile("npyz/f-order"))),
                       Must(ReadNpy(RealFile("npyz/c-order")))));
}

TEST(NpyTest, RefusesOtherArraysByName) {
  REQUIRE_DATA(RealFile("npyz/pickle"));
  EXPECT_ERROR(ReadNpy(RealFile("npyz/pickle")), kDataLoss,
               "pickle.npy: ", "object array");
  EXPECT_ERROR(ReadNpy(RealFile("npyz/ok")), kDataLoss, "text array", "<U8");
  EXPECT_ERROR(ReadNpy(RealFile("npyz/structured")), kDataLoss,
               "structured array");
  EXPECT_ERROR(ReadNpy(RealFile("numpy/v3_utf8_field_names")), kDataLoss,
               "structured array");
  EXPECT_ERROR(ReadNpy(test::DataPath("formats/npy/npyz/compressed.npz")),
               kDataLoss, "zip");
}

TEST(NpyTest, WritesWhatNumPyWrites) {
  REQUIRE_DATA(RealFile("npyz/c-order"));
  const std::string path = test::ScratchFolder() / "copy.npy";
  ASSERT_OK(WriteNpy(path, Must(ReadNpy(RealFile("npyz/f-order")))));
  EXPECT_EQ(test::ReadBytes(path), test::ReadBytes(RealFile("npyz/c-order")));
}

TEST(NpyTest, EveryDTypeAndLayoutComesBack) {
  const std::string path = test::ScratchFolder() / "x.npy";
  for (const DTypeInfo& info : kDTypes) {
    const Tensor x = Noise(info.value, {3, 5});
    for (const Tensor& view :
         {x.Slice(1, 1, 3), x.Row(1).Row(2), x.Slice(0, 0, 0)}) {
      ASSERT_OK(WriteNpy(path, view));
      EXPECT_TRUE(SameBits(Must(ReadNpy(path)), view));
    }
  }
}

TEST(NpyTest, TheHeadersLengthDoesNotDependOnTheCount) {
  for (Shape shape = {0}; shape.size() <= kMaxRank; shape.push_back(1)) {
    Shape longer = shape;
    longer[0] = INT64_MAX;
    const size_t length = Must(NpyHeader(DType::kUInt8, shape)).size();
    EXPECT_EQ(length % 64, 0u);
    EXPECT_EQ(Must(NpyHeader(DType::kUInt8, longer)).size(), length);
  }
  EXPECT_ERROR(NpyHeader(DType::kUInt8, {-1}), kInvalidArgument, "negative");
}

TEST(NpyTest, ReadsOldAndOddFiles) {
  EXPECT_TRUE(SameBits(Must(FromHeader(Header(">u2", "(1L, 2L)"), "\1\2\3\4")),
                       Make<uint16_t>({1, 2}, {0x102, 0x304})));
  EXPECT_TRUE(
      SameBits(Must(FromHeader(Header(">c8", "()"), "\x3f\x80\0\0\x40\0\0\0"s)),
               Make<std::complex<float>>({}, {{1, 2}})));
  EXPECT_TRUE(SameBits(Must(FromHeader(Header("|b1", "(2,)"), "\7\0"s)),
                       Make<bool>({2}, {true, false})));
}

TEST(NpyTest, EveryCutIsAnError) {
  const std::string whole = Must(NpyHeader(DType::kInt16, {2})) + "abcd";
  ASSERT_OK(FromBytes(whole));
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_ERROR(FromBytes(whole.substr(0, size)), kDataLoss,
                 "x.npy: ", size < 6 ? "expected" : "cut off");
  EXPECT_ERROR(FromBytes(whole + "e"), kDataLoss, "too long");
}

TEST(NpyTest, DoesNotTrustTheHeader) {
  EXPECT_ERROR(FromHeader(Header("<f8", "(1000000000000000,)")), kDataLoss,
               "cut off");
  EXPECT_ERROR(FromHeader(Header("<f8", "(4294967296, 4294967296)")), kDataLoss,
               "overflows");
  EXPECT_ERROR(FromHeader(Header("<f8", "(-1,)")), kDataLoss, "negative");
  EXPECT_ERROR(FromHeader(Header("<f8", "(1.5,)")), kDataLoss, "shape: ");
  EXPECT_ERROR(FromHeader(Header("<f16", "()")), kDataLoss, "unsupported dtype",
               "<f16");
  EXPECT_ERROR(FromHeader(Header("", "()")), kDataLoss, "unsupported dtype");
  EXPECT_ERROR(FromHeader(Header("|V2", "()"), "ab"), kDataLoss, "void");
  EXPECT_ERROR(FromHeader("{'descr': '<f4'}"), kDataLoss, "fortran_order");
  EXPECT_ERROR(FromHeader("{'descr': "), kDataLoss, "corrupt");
  EXPECT_ERROR(FromBytes("\x93NUMPY\4\0\0\0\0\0"s), kDataLoss, "version 4.0");
  EXPECT_ERROR(FromBytes("\x93NUMPY\2\0\xff\xff\xff\xff"s), kDataLoss, "limit");
}

TEST(NpyTest, AMissingFolderLeavesNothing) {
  const std::filesystem::path folder = test::ScratchFolder();
  EXPECT_ERROR(WriteNpy(folder / "no" / "x.npy", Tensor()), kNotFound, "x.npy");
  EXPECT_TRUE(std::filesystem::is_empty(folder));
}

}  // namespace
}  // namespace headrace
