#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "headrace/core/version.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/datasets/transforms/process.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/images.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tools/c/headrace.h"

namespace headrace {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;

void ExpectFailure(headrace_error* error, int code, const std::string& words) {
  EXPECT_EQ(headrace_error_code(error), code);
  EXPECT_THAT(headrace_error_message(error), HasSubstr(words));
  headrace_error_free(error);
}

std::string DataOf(const headrace_tensor* tensor) {
  return {static_cast<const char*>(tensor->data),
          headrace_tensor_bytes(tensor)};
}

std::vector<int64_t> SidesOf(const headrace_tensor* tensor) {
  return {tensor->shape, tensor->shape + tensor->ndim};
}

class CTest : public testing::Test {
 protected:
  void SetUp() override {
    test::WriteBytes(folder_ + "/preprocessor_config.json",
                     R"({"image_processor_type": "Qwen2VLImageProcessor"})");
    ASSERT_EQ(headrace_transform_from_pretrained(folder_.c_str(), nullptr,
                                                 nullptr, &transform_),
              nullptr);
  }
  void TearDown() override {
    headrace_transform_free(transform_);
    headrace_result_free(result_);
  }

  std::string Expected(size_t output, DType dtype = DType::kFloat32) const {
    const std::vector<ImageInput> inputs = {ImageBytes{wide_},
                                            ImageBytes{turned_}};
    return std::string(
        AsText(Must(Process(Must(TransformFromPretrained(folder_)), inputs,
                            {.dtype = dtype}))
                   .outputs[output]
                   .tensor));
  }

  const std::string folder_ = test::ScratchFolder();
  const std::string wide_ = test::EncodeJpeg(test::Scene(56, 112)),
                    turned_ = test::EncodeJpeg(test::Scene(84, 56),
                                               {.app1 = test::ExifWith(6)});
  std::vector<headrace_image> images_ = {{wide_.data(), wide_.size()},
                                         {turned_.data(), turned_.size()}};
  headrace_transform* transform_ = nullptr;
  headrace_result* result_ = nullptr;
};

TEST_F(CTest, GivesNamedTensorsThatOutliveTheTransform) {
  ASSERT_EQ(headrace_process(transform_, images_.data(), 2, nullptr, &result_),
            nullptr);
  headrace_transform_free(std::exchange(transform_, nullptr));
  ASSERT_EQ(headrace_result_count(result_), 2u);
  EXPECT_STREQ(headrace_result_name(result_, 0), "pixel_values");
  const headrace_tensor *pixels = headrace_result_tensor(result_, 0),
                        *grid = headrace_result_find(result_, "image_grid_thw");
  EXPECT_THAT(SidesOf(pixels), ElementsAre(32 + 24, 1176));
  EXPECT_EQ(pixels->strides[0], 1176);
  EXPECT_EQ(pixels->dtype_code, HEADRACE_FLOAT);
  EXPECT_TRUE(DataOf(pixels) == Expected(0));
  EXPECT_EQ(grid->dtype_code, HEADRACE_INT);
  EXPECT_THAT(absl::MakeSpan(static_cast<int64_t*>(grid->data), 6),
              ElementsAre(1, 4, 8, 1, 4, 6));
  EXPECT_EQ(headrace_result_tensor(result_, 2), nullptr);
  EXPECT_EQ(headrace_result_find(result_, "mask"), nullptr);
}

TEST_F(CTest, MeasuresAndThenFillsTheCallersMemory) {
  headrace_options options = {.dtype = "bfloat16"};
  headrace_result* measured = nullptr;
  ASSERT_EQ(
      headrace_measure(transform_, images_.data(), 2, &options, &measured),
      nullptr);
  const headrace_tensor* pixels = headrace_result_tensor(measured, 0);
  EXPECT_EQ(pixels->data, nullptr);
  EXPECT_EQ(pixels->dtype_code, HEADRACE_BFLOAT);
  const size_t bytes = headrace_tensor_bytes(pixels);
  headrace_result_free(measured);

  std::string memory(bytes + 2, 'x');
  const auto process = [&](size_t offset, size_t size) {
    options.pixels = &memory[offset];
    options.pixels_size = size;
    return headrace_process(transform_, images_.data(), 2, &options, &result_);
  };
  ExpectFailure(process(0, bytes - 1), HEADRACE_INVALID_ARGUMENT,
                "needs 131712 bytes");
  ExpectFailure(process(1, bytes), HEADRACE_INVALID_ARGUMENT, "not aligned");
  ASSERT_EQ(process(2, bytes), nullptr);
  EXPECT_EQ(headrace_result_tensor(result_, 0)->data, &memory[2]);
  EXPECT_TRUE(memory == "xx" + Expected(0, DType::kBFloat16));
}

TEST(CVersion, IsTheLibrarys) { EXPECT_EQ(headrace_version(), kVersion); }

TEST_F(CTest, ShapesFollowOverridesAndText) {
  headrace_transform *small = nullptr, *parsed = nullptr;
  ASSERT_EQ(headrace_transform_from_pretrained(
                folder_.c_str(), R"({"min_pixels": 784, "max_pixels": 12544})",
                "torch", &small),
            nullptr);
  ASSERT_EQ(headrace_transform_parse(headrace_transform_text(small), &parsed),
            nullptr);
  ASSERT_EQ(headrace_shapes(parsed, 1000, 1000, &result_), nullptr);
  EXPECT_THAT(SidesOf(headrace_result_tensor(result_, 0)),
              ElementsAre(64, 1176));
  EXPECT_THAT(
      absl::MakeSpan(
          static_cast<int64_t*>(headrace_result_tensor(result_, 1)->data), 3),
      ElementsAre(1, 8, 8));
  headrace_transform_free(small);
  headrace_transform_free(parsed);
}

TEST_F(CTest, ABadImageFailsTheCallOrOnlyItself) {
  images_.insert(images_.begin() + 1, {wide_.data(), wide_.size() / 2});
  ExpectFailure(
      headrace_process(transform_, images_.data(), 3, nullptr, &result_),
      HEADRACE_BAD_DATA, "JPEG");
  EXPECT_EQ(result_, nullptr);
  const headrace_options options = {.tolerate_failures = 1};
  ASSERT_EQ(headrace_process(transform_, images_.data(), 3, &options, &result_),
            nullptr);
  EXPECT_EQ(headrace_result_error(result_, 0), nullptr);
  EXPECT_EQ(headrace_error_code(headrace_result_error(result_, 1)),
            HEADRACE_BAD_DATA);
  EXPECT_TRUE(DataOf(headrace_result_tensor(result_, 0)) == Expected(0));
}

TEST_F(CTest, WrongCallsAreErrors) {
  const auto process = [this](const headrace_options& options, size_t count) {
    return headrace_process(transform_, images_.data(), count, &options,
                            &result_);
  };
  constexpr int kInvalid = HEADRACE_INVALID_ARGUMENT;
  const int64_t groups[] = {3};
  ExpectFailure(process({}, 0), kInvalid, "at least one");
  ExpectFailure(process({.dtype = "real"}, 1), kInvalid, "real");
  ExpectFailure(process({.group_count = 1}, 1), kInvalid, "groups is null");
  ExpectFailure(process({.groups = groups, .group_count = 1}, 2), kInvalid,
                "add up");
  ExpectFailure(process({.max_pixels = -1}, 1), kInvalid, "max_pixels");
  ExpectFailure(process({.max_pixels = 9}, 1), HEADRACE_BAD_DATA, "max_pixels");
  ExpectFailure(process({.reserved = {0, 1}}, 1), kInvalid, "zeros");
  ExpectFailure(headrace_shapes(nullptr, 1, 1, &result_), kInvalid, "null");
  ExpectFailure(headrace_shapes(transform_, 9, 9, nullptr), kInvalid, "null");
  ExpectFailure(headrace_set_num_threads(0), kInvalid, "threads");
  headrace_transform* none = transform_;
  ExpectFailure(headrace_transform_parse("resise()", &none), kInvalid,
                "resise");
  EXPECT_EQ(none, nullptr);
  ExpectFailure(
      headrace_transform_from_pretrained("/absent", nullptr, nullptr, &none),
      HEADRACE_NOT_FOUND, "/absent");
}

TEST_F(CTest, OneTransformServesManyThreads) {
  const std::string expected = Expected(0);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 6; ++i) {
    threads.emplace_back([&] {
      for (int call = 0; call < 5; ++call) {
        headrace_result* result = nullptr;
        ASSERT_EQ(
            headrace_process(transform_, images_.data(), 2, nullptr, &result),
            nullptr);
        EXPECT_TRUE(DataOf(headrace_result_tensor(result, 0)) == expected);
        headrace_result_free(result);
      }
    });
  }
}

}  // namespace
}  // namespace headrace
