load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "idx",
    srcs = ["idx.cc"],
    hdrs = ["idx.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        "//core:tensor",
        "//datasets/codecs/archive:stored_file",
        "//datasets/storage:sniff",
    ],
)
