load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "plane",
    srcs = ["plane.cc"],
    hdrs = ["plane.h"],
    visibility = ["//datasets:from_transforms"],
    deps = [
        ":resizing",
        "//core:status",
        "//core:stopwatch",
        "//core:tensor",
        "//core:threads",
        "//datasets/codecs:sample_view",
        "//kernels/cast:elements",
        "//kernels/color:chain",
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
    visibility = ["//datasets:from_transforms"],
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
    visibility = ["//datasets:from_transforms"],
    deps = [
        ":box",
        ":plane",
        "//datasets:dataset",
    ],
)

headrace_library(
    name = "canvas",
    srcs = ["canvas.cc"],
    hdrs = ["canvas.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":sample",
        "//core:params",
        "//core:value_parser",
        "//datasets:dataset",
    ],
)

headrace_library(
    name = "sample",
    srcs = ["sample.cc"],
    hdrs = ["sample.h"],
    visibility = ["//datasets:from_transforms"],
    deps = [
        ":annotations",
        ":plane",
        "//datasets:dataset",
    ],
)

headrace_library(
    name = "step_list",
    srcs = ["step_list.cc"],
    hdrs = ["step_list.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":annotations",
        ":canvas",
        "//core:random",
        "//core:tensor",
        "//core:value",
        "//core:value_parser",
        "//datasets:dataset",
    ],
)

headrace_library(
    name = "emitter",
    hdrs = ["emitter.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":plane",
        "//core:params",
        "//core:tensor",
    ],
)

headrace_library(
    name = "resizing",
    srcs = ["resizing.cc"],
    hdrs = ["resizing.h"],
    deps = [
        "//core:status",
        "//core:tensor",
        "//core:threads",
        "//datasets/codecs:sample_view",
        "//kernels/resize:plan",
        "//kernels/transpose:copy",
    ],
)
