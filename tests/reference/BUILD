load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "cast",
    testonly = True,
    srcs = ["cast.cc"],
    hdrs = ["cast.h"],
    visibility = ["//:from_core"],
    deps = [
        "//core:tensor",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "percentile",
    testonly = True,
    srcs = ["percentile.cc"],
    hdrs = ["percentile.h"],
    visibility = ["//:from_core"],
    deps = [
        ":cast",
        "//core:tensor",
    ],
)

headrace_library(
    name = "pad",
    testonly = True,
    srcs = ["pad.cc"],
    hdrs = ["pad.h"],
    visibility = ["//:from_core"],
    deps = [
        ":cast",
        "//core:tensor",
        "//kernels/pad:pad_params",
    ],
)

headrace_library(
    name = "resize",
    testonly = True,
    srcs = ["resize.cc"],
    hdrs = ["resize.h"],
    visibility = ["//:from_core"],
    deps = [
        "//core:tensor",
        "//kernels/resize:interpolation",
    ],
)

headrace_library(
    name = "image",
    testonly = True,
    srcs = ["image.cc"],
    hdrs = ["image.h"],
    visibility = ["//:from_core"],
    deps = [
        "//core:tensor",
        "//kernels/crop",
    ],
)
