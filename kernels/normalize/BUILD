load("//tools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_library(
    name = "normalize",
    srcs = ["normalize.cc"],
    hdrs = ["normalize.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":fused_pass",
        "//core:operator",
        "//core:params",
        "//core:tensor",
        "//core:threads",
        "//kernels/simd:memory",
        "//kernels/simd:target",
    ],
)

headrace_simd_library(
    name = "normalize_rows",
    src = "normalize_rows.cc",
    hdrs = ["normalize_rows.h"],
    deps = ["//kernels/simd:memory"],
)

headrace_library(
    name = "fused_pass",
    srcs = [
        "fused_pass.cc",
        "value_map.cc",
    ],
    hdrs = [
        "fused_pass.h",
        "value_map.h",
    ],
    visibility = ["//:from_kernels"],
    deps = [
        ":normalize_rows",
        "//core:dtype",
        "//core:tensor",
        "//kernels/cast:elements",
        "//kernels/crop",
        "//kernels/simd:memory",
        "//kernels/transpose:copy",
    ],
)

headrace_test(
    name = "normalize_test",
    srcs = ["normalize_test.cc"],
    deps = [
        ":fused_pass",
        ":normalize",
        "//core:arena",
        "//core:random",
        "//core:threads",
        "//kernels/cast",
        "//kernels/simd:memory",
        "//tests/reference:image",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "normalize_benchmark",
    srcs = ["normalize_benchmark.cc"],
    deps = [
        ":fused_pass",
        ":normalize",
        "//core:threads",
        "//tests/reference:image",
        "//tests/support:tensors",
    ],
)
