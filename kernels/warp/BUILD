load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_simd_library(
    name = "warp_rows",
    src = "warp_rows.cc",
    hdrs = ["warp_rows.h"],
    deps = ["//kernels/simd:loops"],
)

headrace_library(
    name = "warp",
    srcs = ["warp.cc"],
    hdrs = ["warp.h"],
    visibility = ["//:from_kernels"],
    deps = [
        ":warp_rows",
        "//core:status",
        "//core:tensor",
        "//kernels/color:alpha",
        "//kernels/crop",
        "//kernels/crop:window",
        "//kernels/resize:interpolation",
        "//kernels/transpose:copy",
    ],
)

headrace_test(
    name = "warp_test",
    srcs = ["warp_test.cc"],
    deps = [
        ":warp",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)
