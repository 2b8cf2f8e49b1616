load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_simd_library", "headrace_test")

headrace_simd_library(
    name = "scan",
    src = "scan.cc",
    hdrs = ["scan.h"],
    visibility = ["//:from_kernels"],
    deps = ["//third_party:fast_float"],
)

headrace_test(
    name = "scan_test",
    srcs = ["scan_test.cc"],
    deps = [
        ":scan",
        "//core:random",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "scan_benchmark",
    srcs = ["scan_benchmark.cc"],
    deps = [
        ":scan",
        "//core:random",
    ],
)
