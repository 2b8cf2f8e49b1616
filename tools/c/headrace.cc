#include "headrace/tools/c/headrace.h"

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/core/threads.h"
#include "headrace/core/version.h"
#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/datasets/transforms/process.h"

struct headrace_error {
  int code;
  std::string message;
};

struct headrace_transform {
  headrace::Transform transform;
  std::string text;
};

struct headrace_result {
  std::vector<headrace::ModelInput> outputs;
  // One of each for each output.
  std::vector<headrace::Strides> strides;
  std::vector<headrace_tensor> tensors;
  std::vector<headrace_error> errors;  // One for each image.
};

namespace headrace::c {
namespace {

// This one takes no memory to report. Its message is short enough for that.
headrace_error no_memory = {HEADRACE_NO_MEMORY, "out of memory"};

headrace_error ErrorOf(const absl::Status& status) {
  using enum absl::StatusCode;
  const absl::StatusCode code = status.code();
  return {code == kOk                  ? HEADRACE_OK
          : code == kInvalidArgument   ? HEADRACE_INVALID_ARGUMENT
          : code == kNotFound          ? HEADRACE_NOT_FOUND
          : code == kDataLoss          ? HEADRACE_BAD_DATA
          : code == kResourceExhausted ? HEADRACE_NO_MEMORY
                                       : HEADRACE_OTHER_ERROR,
          std::string(status.message())};
}

// `call` gives a status. Nothing that it throws gets further.
template <class Call>
headrace_error* Guard(const Call& call) noexcept {
  try {
    try {
      const absl::Status status = call();
      return status.ok() ? nullptr : new headrace_error(ErrorOf(status));
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      return new headrace_error{HEADRACE_OTHER_ERROR, error.what()};
    }
  } catch (...) {
    return &no_memory;
  }
}

template <class T, class Make>
headrace_error* MakeInto(T** out, const Make& make) noexcept {
  return Guard([&]() -> absl::Status {
    if (out == nullptr) return InvalidArgument("out is null");
    *out = nullptr;
    ABSL_ASSIGN_OR_RETURN(std::unique_ptr<T> made, make());
    *out = made.release();
    return absl::OkStatus();
  });
}

using NewTransform = absl::StatusOr<std::unique_ptr<headrace_transform>>;
using NewResult = absl::StatusOr<std::unique_ptr<headrace_result>>;

NewTransform Own(const absl::StatusOr<Transform>& transform) {
  if (!transform.ok()) return transform.status();
  return std::make_unique<headrace_transform>(
      headrace_transform{*transform, transform->ToString()});
}

uint8_t CodeOf(DType dtype) {
  if (dtype == DType::kBFloat16) return HEADRACE_BFLOAT;
  // In the order of DTypeKind.
  constexpr uint8_t kCodes[] = {HEADRACE_BOOL, HEADRACE_INT, HEADRACE_UINT,
                                HEADRACE_FLOAT, HEADRACE_COMPLEX};
  return kCodes[static_cast<int>(kDTypes[static_cast<int>(dtype)].kind)];
}

NewResult Own(absl::StatusOr<ModelInputs> inputs) {
  if (!inputs.ok()) return inputs.status();
  auto result = std::make_unique<headrace_result>();
  result->outputs = std::move(inputs->outputs);
  result->strides.reserve(result->outputs.size());
  for (const ModelInput& output : result->outputs) {
    result->strides.push_back(RowMajorStrides(output.shape, 1));
    result->tensors.push_back(
        {.data =
             output.tensor.size() > 0 ? output.tensor.mutable_data() : nullptr,
         .device_type = 1,
         .ndim = static_cast<int32_t>(output.shape.size()),
         .dtype_code = CodeOf(output.dtype),
         .dtype_bits = static_cast<uint8_t>(8 * SizeOf(output.dtype)),
         .dtype_lanes = 1,
         .shape = output.shape.data(),
         .strides = result->strides.back().data()});
  }
  for (const absl::Status& status : inputs->statuses)
    result->errors.push_back(ErrorOf(status));
  return result;
}

absl::StatusOr<PreprocessOptions> OptionsOf(const headrace_options& given) {
  if (std::ranges::count(given.reserved, 0u) != std::ssize(given.reserved))
    return InvalidArgument("options must start as zeros");
  PreprocessOptions options;
  if (given.dtype != nullptr) {
    ABSL_ASSIGN_OR_RETURN(options.dtype, ParseEnum<DType>(given.dtype));
  }
  if (given.max_pixels != 0) options.image.max_pixels = given.max_pixels;
  ABSL_RETURN_IF_ERROR(ParamList(options.image).CheckRanges());
  return options;
}

NewResult Run(const headrace_transform* transform, const headrace_image* images,
              size_t count, const headrace_options* chosen, bool only_shapes) {
  const headrace_options given = chosen ? *chosen : headrace_options{};
  if (transform == nullptr) return InvalidArgument("transform is null");
  if (images == nullptr && count > 0) return InvalidArgument("images is null");
  if (given.groups == nullptr && given.group_count > 0)
    return InvalidArgument("groups is null");
  ABSL_ASSIGN_OR_RETURN(const PreprocessOptions options, OptionsOf(given));
  std::vector<ImageInput> inputs;
  for (const auto& [bytes, size] : absl::MakeSpan(images, count)) {
    if (bytes == nullptr && size > 0) {
      inputs.emplace_back(InvalidArgument("bytes is null"));
    } else {
      inputs.emplace_back(ImageBytes{{static_cast<const char*>(bytes), size}});
    }
  }
  const ProcessOptions how = {
      .groups = {given.groups, given.groups + given.group_count},
      .tolerate_failures = given.tolerate_failures != 0,
      .only_shapes = only_shapes,
      .pixel_memory = {static_cast<std::byte*>(given.pixels),
                       given.pixels_size}};
  return Own(Process(transform->transform, inputs, options, how));
}

}  // namespace

// C linkage makes these the functions that the header declares.
extern "C" {

const char* headrace_version(void) { return kVersion.data(); }

int headrace_error_code(const headrace_error* error) {
  return error == nullptr ? HEADRACE_OK : error->code;
}

const char* headrace_error_message(const headrace_error* error) {
  return error == nullptr ? "" : error->message.c_str();
}

void headrace_error_free(headrace_error* error) {
  if (error != &no_memory) delete error;
}

headrace_error* headrace_set_num_threads(int threads) {
  return Guard([threads] { return SetNumThreads(threads); });
}

headrace_error* headrace_transform_parse(const char* text,
                                         headrace_transform** out) {
  return MakeInto(out, [text]() -> NewTransform {
    if (text == nullptr) return InvalidArgument("text is null");
    return Own(Transform::Parse(text));
  });
}

headrace_error* headrace_transform_from_pretrained(const char* folder,
                                                   const char* overrides,
                                                   const char* arithmetic,
                                                   headrace_transform** out) {
  return MakeInto(out, [&]() -> NewTransform {
    if (folder == nullptr) return InvalidArgument("folder is null");
    PretrainedOptions options;
    if (overrides != nullptr) options.overrides = overrides;
    if (arithmetic != nullptr) {
      ABSL_ASSIGN_OR_RETURN(options.arithmetic,
                            ParseEnum<Arithmetic>(arithmetic));
    }
    return Own(TransformFromPretrained(folder, options));
  });
}

const char* headrace_transform_text(const headrace_transform* transform) {
  return transform == nullptr ? "" : transform->text.c_str();
}

void headrace_transform_free(headrace_transform* transform) {
  delete transform;
}

size_t headrace_tensor_bytes(const headrace_tensor* tensor) {
  if (tensor == nullptr) return 0;
  return ElementCount({tensor->shape, static_cast<size_t>(tensor->ndim)}) *
         (tensor->dtype_bits / 8);
}

headrace_error* headrace_process(const headrace_transform* transform,
                                 const headrace_image* images, size_t count,
                                 const headrace_options* options,
                                 headrace_result** out) {
  return MakeInto(out, [&] {
    return Run(transform, images, count, options, /*only_shapes=*/false);
  });
}

headrace_error* headrace_measure(const headrace_transform* transform,
                                 const headrace_image* images, size_t count,
                                 const headrace_options* options,
                                 headrace_result** out) {
  return MakeInto(out, [&] {
    return Run(transform, images, count, options, /*only_shapes=*/true);
  });
}

headrace_error* headrace_shapes(const headrace_transform* transform,
                                int64_t height, int64_t width,
                                headrace_result** out) {
  return MakeInto(out, [&]() -> NewResult {
    if (transform == nullptr) return InvalidArgument("transform is null");
    return Own(ProcessShapes(transform->transform, height, width));
  });
}

size_t headrace_result_count(const headrace_result* result) {
  return result == nullptr ? 0 : result->outputs.size();
}

const char* headrace_result_name(const headrace_result* result, size_t index) {
  return index < headrace_result_count(result)
             ? result->outputs[index].name.c_str()
             : nullptr;
}

const headrace_tensor* headrace_result_tensor(const headrace_result* result,
                                              size_t index) {
  return index < headrace_result_count(result) ? &result->tensors[index]
                                               : nullptr;
}

const headrace_tensor* headrace_result_find(const headrace_result* result,
                                            const char* name) {
  for (size_t i = 0; name != nullptr && i < headrace_result_count(result); ++i)
    if (result->outputs[i].name == name) return &result->tensors[i];
  return nullptr;
}

const headrace_error* headrace_result_error(const headrace_result* result,
                                            size_t image) {
  return result != nullptr && image < result->errors.size() &&
                 result->errors[image].code != HEADRACE_OK
             ? &result->errors[image]
             : nullptr;
}

void headrace_result_free(headrace_result* result) { delete result; }

}  // extern "C"
}  // namespace headrace::c
