load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "reshape",
    srcs = ["reshape.cc"],
    hdrs = ["reshape.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:operator",
        "//core:params",
        "//core:status",
        "//core:tensor",
        "//kernels/simd:target",
        "//kernels/transpose:copy",
    ],
)

headrace_test(
    name = "reshape_test",
    srcs = ["reshape_test.cc"],
    deps = [
        ":reshape",
        "//tests/support:tensors",
    ],
)
