load("//tools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "registry",
    srcs = ["registry.cc"],
    hdrs = ["registry.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:operator",
        "//core:registry",
        "//kernels/cast",
        "//kernels/normalize",
        "//kernels/pad",
        "//kernels/percentile",
        "//kernels/reshape",
        "//kernels/resize",
        "//kernels/transpose",
    ],
)
