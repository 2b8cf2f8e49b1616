load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_library(
    name = "cast",
    srcs = ["cast.cc"],
    hdrs = ["cast.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":elements",
        ":spaced",
        "//core:buffer_pool",
        "//core:dtype",
        "//core:operator",
        "//core:params",
        "//core:status",
        "//core:tensor",
        "//core:threads",
        "//core:try_parallel_for",
        "//kernels/simd:memory",
        "//kernels/simd:target",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "elements",
    srcs = ["elements.cc"],
    hdrs = ["elements.h"],
    visibility = ["//:from_kernels"],
    deps = [
        ":cast_rows",
        "//core:dtype",
    ],
)

headrace_library(
    name = "spaced",
    srcs = ["spaced.cc"],
    hdrs = ["spaced.h"],
    deps = ["//core:dtype"],
)

headrace_simd_library(
    name = "cast_rows",
    src = "cast_rows.cc",
    hdrs = ["cast_rows.h"],
    deps = [
        "//core:dtype",
        "//kernels/simd:unaligned",
    ],
)

headrace_test(
    name = "cast_test",
    srcs = ["cast_test.cc"],
    deps = [
        ":cast",
        "//core:threads",
        "//tests/reference:cast",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "cast_benchmark",
    srcs = ["cast_benchmark.cc"],
    deps = [
        ":cast",
        "//core:threads",
        "//tests/support:tensors",
    ],
)
