load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_library(
    name = "pad",
    srcs = ["pad.cc"],
    hdrs = ["pad.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":fill",
        ":pad_params",
        ":pad_rows",
        ":plan",
        ":row_recipe",
        ":views",
        "//core:operator",
        "//core:status",
        "//core:tensor",
        "//core:threads",
        "//core:try_parallel_for",
        "//kernels/simd:target",
        "//kernels/transpose:strided",
    ],
)

headrace_library(
    name = "pad_params",
    srcs = ["per_side.cc"],
    hdrs = [
        "pad_params.h",
        "per_side.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:dtype",
        "//core:params",
        "//core:status",
        "//core:value",
    ],
)

headrace_library(
    name = "plan",
    srcs = ["plan.cc"],
    hdrs = ["plan.h"],
    deps = [
        ":pad_params",
        "//core:status",
        "//core:tensor",
        "//kernels/cast:elements",
    ],
)

headrace_library(
    name = "fill",
    srcs = ["fill.cc"],
    hdrs = ["fill.h"],
    deps = [
        ":arithmetic",
        ":plan",
        ":statistics",
        ":views",
        "//core:status",
        "//core:tensor",
        "//kernels/transpose:strided",
    ],
)

headrace_library(
    name = "arithmetic",
    srcs = ["arithmetic.cc"],
    hdrs = ["arithmetic.h"],
    deps = [
        ":math_rows",
        ":views",
        "//core:status",
        "//core:tensor",
        "//kernels/cast",
        "//kernels/cast:elements",
        "//kernels/transpose:copy",
        "//kernels/transpose:strided",
    ],
)

headrace_library(
    name = "statistics",
    srcs = ["statistics.cc"],
    hdrs = ["statistics.h"],
    deps = [
        ":arithmetic",
        ":math_rows",
        ":pad_params",
        ":reduce",
        "//core:status",
        "//core:tensor",
        "//kernels/cast",
        "//kernels/percentile",
        "//kernels/transpose",
    ],
)

headrace_library(
    name = "reduce",
    srcs = ["reduce.cc"],
    hdrs = ["reduce.h"],
    deps = [
        ":math_rows",
        "//core:status",
        "//core:tensor",
        "//core:threads",
        "//kernels/cast:elements",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "row_recipe",
    srcs = ["row_recipe.cc"],
    hdrs = ["row_recipe.h"],
    deps = [
        ":pad_rows",
        ":plan",
        "//core:tensor",
    ],
)

headrace_library(
    name = "views",
    hdrs = ["views.h"],
    deps = ["//core:tensor"],
)

headrace_simd_library(
    name = "pad_rows",
    src = "pad_rows.cc",
    hdrs = ["pad_rows.h"],
    deps = [
        "//kernels/simd:memory",
        "//kernels/simd:unaligned",
    ],
)

headrace_simd_library(
    name = "math_rows",
    src = "math_rows.cc",
    hdrs = ["math_rows.h"],
    deps = [
        "//core:dtype",
        "//kernels/simd:unaligned",
    ],
)

headrace_test(
    name = "pad_test",
    srcs = ["pad_test.cc"],
    deps = [
        ":pad",
        "//core:random",
        "//core:threads",
        "//core:value_parser",
        "//tests/reference:cast",
        "//tests/reference:pad",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_test(
    name = "huge_test",
    srcs = ["huge_test.cc"],
    tags = ["manual"],
    deps = [
        ":pad",
        "//kernels/cast",
        "//kernels/reshape",
        "//kernels/transpose",
    ],
)

headrace_benchmark(
    name = "pad_benchmark",
    srcs = ["pad_benchmark.cc"],
    deps = [
        ":pad",
        "//core:threads",
        "//tests/support:tensors",
    ],
)
