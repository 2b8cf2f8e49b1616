load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_simd_library(
    name = "value_rows",
    src = "value_rows.cc",
    hdrs = ["value_rows.h"],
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
        ":value_rows",
        "//core:dtype",
        "//core:tensor",
        "//kernels/cast:elements",
        "//kernels/crop",
        "//kernels/simd:memory",
        "//kernels/transpose:copy",
    ],
)

headrace_test(
    name = "fused_pass_test",
    srcs = ["fused_pass_test.cc"],
    deps = [
        ":fused_pass",
        "//core:random",
        "//kernels/cast",
        "//kernels/simd:memory",
        "//tests/reference:image",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "fused_pass_benchmark",
    srcs = ["fused_pass_benchmark.cc"],
    deps = [
        ":fused_pass",
        "//tests/reference:image",
        "//tests/support:tensors",
    ],
)
