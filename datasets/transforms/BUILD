load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "step",
    srcs = ["canvas.cc"],
    hdrs = [
        "canvas.h",
        "step.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:params",
        "//core:random",
        "//core:value_parser",
        "//datasets:dataset",
        "//datasets/transforms/engine:annotations",
        "//datasets/transforms/engine:plane",
    ],
)

headrace_library(
    name = "transform",
    srcs = [
        "nested_steps.cc",
        "nested_steps.h",
        "step_registry.cc",
        "transform.cc",
    ],
    hdrs = ["transform.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":step",
        "//core:digest",
        "//core:fork",
        "//core:registry",
        "//core:tensor",
        "//core:threads",
        "//core:value_parser",
        "//datasets:dataset",
        "//datasets/transforms/steps",
        "//kernels/simd:target",
    ],
)

headrace_test(
    name = "transform_test",
    srcs = ["transform_test.cc"],
    deps = [
        ":transform",
        "//datasets:arrays",
        "//kernels/cast",
        "//tests/reference:image",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "sample_fields",
    srcs = ["sample_fields.cc"],
    hdrs = ["sample_fields.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":transform",
        "//core:interrupt",
        "//core:threads",
        "//datasets/transforms/engine:runner",
        "//kernels/simd:target",
    ],
)

headrace_library(
    name = "preprocess",
    srcs = ["preprocess.cc"],
    hdrs = ["preprocess.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":transform",
        "//datasets/codecs/image",
        "//datasets/storage:file",
        "//kernels/crop",
        "//kernels/parallel:try_parallel_for",
    ],
)

headrace_test(
    name = "preprocess_test",
    srcs = ["preprocess_test.cc"],
    deps = [
        ":preprocess",
        "//tests/support:tensors",
    ],
)

exports_files(
    ["nested_steps.cc"],
    visibility = ["//docs:__pkg__"],
)
