load("//tools/build_defs:cc.bzl", "headrace_library", "headrace_test")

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
        "//core:stopwatch",
        "//core:value_parser",
        "//datasets:dataset",
        "//kernels/cast:elements",
        "//kernels/crop",
        "//kernels/normalize:fused_pass",
        "//kernels/resize:interpolation",
        "//kernels/resize:plan",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "geometry_steps",
    srcs = ["geometry_steps.cc"],
    hdrs = ["geometry_steps.h"],
    deps = [":step"],
)

headrace_library(
    name = "value_steps",
    srcs = ["value_steps.cc"],
    hdrs = ["value_steps.h"],
    deps = [":step"],
)

headrace_library(
    name = "transform",
    srcs = [
        "step_registry.cc",
        "transform.cc",
    ],
    hdrs = ["transform.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":geometry_steps",
        ":photo_steps",
        ":step",
        ":value_steps",
        "//core:fork",
        "//core:registry",
        "//core:tensor",
        "//core:threads",
        "//core:value_parser",
        "//datasets:dataset",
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
    name = "photo_steps",
    srcs = [
        "color_steps.cc",
        "erase_steps.cc",
        "mix_steps.cc",
        "random_box.cc",
        "resize_steps.cc",
    ],
    hdrs = [
        "photo_steps.h",
        "random_box.h",
    ],
    deps = [
        ":geometry_steps",
        ":step",
        "//core:buffer_pool",
        "//kernels/cast",
        "//kernels/cast:elements",
        "//kernels/color",
        "//kernels/color:mix",
    ],
)

headrace_test(
    name = "photo_steps_test",
    srcs = ["photo_steps_test.cc"],
    deps = [
        ":transform",
        "//kernels/resize",
        "//tests/support:tensors",
    ],
)
