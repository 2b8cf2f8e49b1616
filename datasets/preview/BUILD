load("//tools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "preview",
    srcs = ["preview.cc"],
    hdrs = ["preview.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:tensor",
        "//datasets/codecs/image:png_writer",
        "//datasets/io:output_file",
        "//kernels/cast",
    ],
)
