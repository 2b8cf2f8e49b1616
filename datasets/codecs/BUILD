load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "sample_view",
    srcs = [
        "sample_view.cc",
        "scratch.cc",
    ],
    hdrs = [
        "bands.h",
        "deferred_image.h",
        "sample_view.h",
        "scratch.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:buffer_pool",
        "//core:status",
        "//core:tensor",
        "//core:threads",
    ],
)

headrace_library(
    name = "byte_order",
    hdrs = ["byte_order.h"],
    visibility = ["//datasets/codecs:__subpackages__"],
)
