load("//tools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "png_writer",
    srcs = ["png_writer.cc"],
    hdrs = ["png_writer.h"],
    visibility = ["//:from_datasets"],
    deps = [
        "//core:status",
        "//core:tensor",
        "//third_party:png",
    ],
)
