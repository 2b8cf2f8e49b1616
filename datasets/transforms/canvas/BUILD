load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "plane",
    srcs = ["plane.cc"],
    hdrs = ["plane.h"],
    visibility = ["//:from_datasets"],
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
    visibility = ["//:from_datasets"],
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
    visibility = ["//:from_datasets"],
    deps = [
        ":box",
        ":plane",
    ],
)

headrace_library(
    name = "canvas",
    srcs = ["canvas.cc"],
    hdrs = ["canvas.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":annotations",
        ":plane",
        "//core:params",
        "//core:value_parser",
        "//datasets:dataset",
    ],
)
