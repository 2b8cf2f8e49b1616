# Only a released header, which keeps its path. Other file code is in storage/.

load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "cache",
    srcs = ["cache.cc"],
    hdrs = ["cache.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:environment",
        "//core:status",
        "//datasets/storage:path",
    ],
)
