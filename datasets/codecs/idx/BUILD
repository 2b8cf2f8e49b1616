load("//tools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "idx",
    srcs = ["idx.cc"],
    hdrs = ["idx.h"],
    visibility = ["//:from_datasets"],
    deps = [
        "//core:tensor",
        "//datasets/io:sniff",
        "//datasets/io:stored_file",
    ],
)
