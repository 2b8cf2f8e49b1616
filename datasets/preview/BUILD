load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "preview",
    srcs = ["preview.cc"],
    hdrs = ["preview.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":overlay",
        "//core:tensor",
        "//datasets:dataset",
        "//datasets/codecs/image:png_writer",
        "//datasets/storage:output_file",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "overlay",
    srcs = ["overlay.cc"],
    hdrs = ["overlay.h"],
    deps = [
        "//datasets:dataset",
        "//datasets/transforms/canvas:box",
        "//kernels/cast",
    ],
)
