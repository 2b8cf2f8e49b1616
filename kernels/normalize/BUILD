load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_test")

headrace_library(
    name = "normalize",
    srcs = ["normalize.cc"],
    hdrs = ["normalize.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:operator",
        "//core:params",
        "//core:tensor",
        "//core:threads",
        "//kernels/fused:fused_pass",
        "//kernels/simd:memory",
        "//kernels/simd:target",
    ],
)

headrace_test(
    name = "normalize_test",
    srcs = ["normalize_test.cc"],
    deps = [
        ":normalize",
        "//core:arena",
        "//core:threads",
        "//kernels/cast",
        "//tests/reference:image",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "normalize_benchmark",
    srcs = ["normalize_benchmark.cc"],
    deps = [
        ":normalize",
        "//core:threads",
        "//tests/support:tensors",
    ],
)
