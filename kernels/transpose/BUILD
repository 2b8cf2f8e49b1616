load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_library(
    name = "transpose",
    srcs = ["transpose.cc"],
    hdrs = ["transpose.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":copy",
        "//core:operator",
        "//core:params",
        "//core:status",
        "//core:tensor",
        "//kernels/simd:target",
    ],
)

headrace_library(
    name = "copy",
    srcs = ["copy.cc"],
    hdrs = ["copy.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":strided",
        "//core:status",
        "//core:tensor",
    ],
)

headrace_simd_library(
    name = "copy_rows",
    src = "copy_rows.cc",
    hdrs = ["copy_rows.h"],
    visibility = ["//kernels/resize:__pkg__"],
    deps = [
        "//kernels/simd:memory",
        "//kernels/simd:unaligned",
    ],
)

headrace_library(
    name = "copy_gather",
    srcs = ["copy_gather.cc"],
    hdrs = ["copy_gather.h"],
    visibility = ["//kernels/resize:__pkg__"],
    deps = [":copy_rows"],
)

headrace_test(
    name = "transpose_test",
    srcs = ["transpose_test.cc"],
    deps = [
        ":copy",
        ":transpose",
        "//core:random",
        "//core:threads",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "strided",
    srcs = ["strided.cc"],
    hdrs = ["strided.h"],
    visibility = ["//:from_kernels"],
    deps = [
        ":copy_gather",
        ":copy_rows",
        "//core:tensor",
        "//core:threads",
    ],
)

headrace_benchmark(
    name = "transpose_benchmark",
    srcs = ["transpose_benchmark.cc"],
    deps = [
        ":transpose",
        "//core:threads",
        "//tests/support:tensors",
    ],
)
