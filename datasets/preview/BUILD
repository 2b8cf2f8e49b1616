load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "preview",
    srcs = ["preview.cc"],
    hdrs = ["preview.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:tensor",
        "//datasets/codecs/image:png_writer",
        "//datasets/storage:output_file",
        "//kernels/cast",
    ],
)
