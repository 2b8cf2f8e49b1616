load("//devtools/build_defs:cc.bzl", "headrace_library")

package(default_visibility = ["//:from_datasets"])

headrace_library(
    name = "plane",
    srcs = ["plane.cc"],
    hdrs = ["plane.h"],
    deps = [
        "//core:stopwatch",
        "//datasets:dataset",
        "//kernels/cast:elements",
        "//kernels/crop",
        "//kernels/fused:fused_pass",
        "//kernels/resize:interpolation",
        "//kernels/resize:plan",
        "//kernels/transpose:copy",
        "//kernels/warp",
    ],
)

headrace_library(
    name = "box",
    hdrs = ["box.h"],
    deps = ["//datasets:dataset"],
)

headrace_library(
    name = "annotations",
    srcs = [
        "annotations.cc",
        "mask_stack.cc",
    ],
    hdrs = [
        "annotations.h",
        "mask_stack.h",
    ],
    deps = [
        ":box",
        ":plane",
    ],
)

headrace_library(
    name = "sample_plan",
    srcs = ["sample_plan.cc"],
    hdrs = ["sample_plan.h"],
    deps = [
        "//core:digest",
        "//datasets/transforms:transform",
    ],
)

headrace_library(
    name = "runner",
    srcs = ["runner.cc"],
    hdrs = ["runner.h"],
    deps = [
        ":sample_plan",
        "//core:stopwatch",
    ],
)
