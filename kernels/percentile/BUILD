load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_library(
    name = "percentile",
    srcs = [
        "percentile.cc",
        "percentile_operators.cc",
    ],
    hdrs = ["percentile.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":byte_slices",
        ":copied_slices",
        ":estimator",
        ":keys",
        ":long_slices",
        ":percentile_params",
        ":plan",
        ":short_slices",
        ":slices",
        ":weighted_slices",
        "//core:operator",
        "//core:status",
        "//core:tensor",
        "//kernels/simd:target",
    ],
)

headrace_library(
    name = "percentile_params",
    srcs = ["percentile_params.cc"],
    hdrs = ["percentile_params.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:dtype",
        "//core:params",
        "//core:status",
        "//core:tensor",
        "//core:value",
    ],
)

headrace_library(
    name = "plan",
    srcs = ["plan.cc"],
    hdrs = ["plan.h"],
    deps = [
        ":percentile_params",
        ":positions",
        ":slices",
        "//core:dtype",
        "//core:status",
        "//core:tensor",
        "//core:value",
    ],
)

headrace_library(
    name = "positions",
    srcs = ["positions.cc"],
    hdrs = ["positions.h"],
    visibility = ["//:from_kernels"],
    deps = [
        ":percentile_params",
        "//third_party:vqsort",
    ],
)

headrace_library(
    name = "estimator",
    srcs = ["estimator.cc"],
    hdrs = ["estimator.h"],
    deps = [
        ":keys",
        ":percentile_params",
        ":positions",
        "//core:dtype",
    ],
)

headrace_library(
    name = "keys",
    hdrs = ["keys.h"],
    deps = ["//core:dtype"],
)

headrace_library(
    name = "slices",
    srcs = ["slices.cc"],
    hdrs = ["slices.h"],
    deps = [
        ":key_rows",
        "//core:dtype",
        "//core:tensor",
    ],
)

headrace_library(
    name = "panels",
    srcs = ["panels.cc"],
    hdrs = ["panels.h"],
    deps = [
        ":slices",
        "//core:buffer_pool",
        "//core:status",
        "//core:threads",
        "//core:try_parallel_for",
    ],
)

headrace_library(
    name = "short_slices",
    srcs = ["short_slices.cc"],
    hdrs = ["short_slices.h"],
    deps = [
        ":estimator",
        ":network_rows",
        ":panels",
        ":positions",
        ":slices",
        "//core:status",
    ],
)

headrace_library(
    name = "copied_slices",
    srcs = ["copied_slices.cc"],
    hdrs = ["copied_slices.h"],
    deps = [
        ":estimator",
        ":panels",
        ":positions",
        ":sift_rows",
        ":slices",
        "//core:status",
        "//core:threads",
        "//third_party:vqsort",
    ],
)

headrace_library(
    name = "sampling",
    srcs = ["sampling.cc"],
    hdrs = ["sampling.h"],
    deps = [
        ":slices",
        "//core:random",
    ],
)

headrace_library(
    name = "long_slices",
    srcs = ["long_slices.cc"],
    hdrs = ["long_slices.h"],
    deps = [
        ":copied_slices",
        ":estimator",
        ":keys",
        ":panels",
        ":positions",
        ":sampling",
        ":sift_rows",
        ":sifter",
        ":slices",
        "//core:status",
        "//core:try_parallel_for",
    ],
)

headrace_library(
    name = "byte_slices",
    srcs = ["byte_slices.cc"],
    hdrs = ["byte_slices.h"],
    deps = [
        ":byte_rows",
        ":estimator",
        ":panels",
        ":positions",
        ":sampling",
        ":slices",
        "//core:status",
        "//core:threads",
    ],
)

headrace_library(
    name = "weighted_slices",
    srcs = ["weighted_slices.cc"],
    hdrs = ["weighted_slices.h"],
    deps = [
        ":estimator",
        ":keys",
        ":panels",
        ":slices",
        "//core:status",
        "//core:value",
        "//third_party:hwy",
        "//third_party:vqsort",
    ],
)

headrace_simd_library(
    name = "key_rows",
    src = "key_rows.cc",
    hdrs = ["key_rows.h"],
    deps = [
        ":keys",
        "//core:dtype",
        "//kernels/simd:unaligned",
    ],
)

headrace_simd_library(
    name = "network_rows",
    src = "network_rows.cc",
    hdrs = ["network_rows.h"],
    deps = [":keys"],
)

headrace_simd_library(
    name = "sift_rows",
    src = "sift_rows.cc",
    hdrs = ["sift_rows.h"],
    deps = [
        ":keys",
        "//kernels/simd:memory",
        "//kernels/simd:unaligned",
    ],
)

headrace_test(
    name = "percentile_test",
    srcs = [
        "percentile_test.cc",
        "selection_test.cc",
    ],
    deps = [
        ":percentile",
        ":sampling",
        "//core:arena",
        "//core:buffer_pool",
        "//core:random",
        "//core:threads",
        "//core:value_parser",
        "//tests/reference:cast",
        "//tests/reference:percentile",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_test(
    name = "huge_test",
    srcs = ["huge_test.cc"],
    tags = ["manual"],
    deps = [
        ":percentile",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "percentile_benchmark",
    srcs = ["percentile_benchmark.cc"],
    deps = [
        ":percentile",
        "//core:random",
        "//core:threads",
        "//tests/support:tensors",
    ],
)

headrace_simd_library(
    name = "byte_rows",
    src = "byte_rows.cc",
    hdrs = ["byte_rows.h"],
    deps = [":key_rows"],
)

headrace_library(
    name = "sifter",
    hdrs = ["sifter.h"],
    deps = [
        ":key_rows",
        ":panels",
        ":sift_rows",
        "//core:dtype",
        "//core:status",
    ],
)
