load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "try_parallel_for",
    srcs = ["try_parallel_for.cc"],
    hdrs = ["try_parallel_for.h"],
    visibility = ["//:from_kernels"],
    deps = [
        "//core:status",
        "//core:threads",
    ],
)
