load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_library(
    name = "interpolation",
    hdrs = ["interpolation.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:dtype",
        "//core:params",
    ],
)

headrace_simd_library(
    name = "resize_rows",
    src = "resize_rows.cc",
    hdrs = ["resize_rows.h"],
    deps = ["//kernels/simd:blocks"],
)

headrace_library(
    name = "plan",
    srcs = [
        "axis.cc",
        "band_resizer.cc",
        "deep.cc",
        "passes.cc",
        "plan.cc",
        "torch_floats.cc",
    ],
    hdrs = [
        "axis.h",
        "band_resizer.h",
        "deep.h",
        "passes.h",
        "plan.h",
        "torch_floats.h",
    ],
    visibility = ["//:from_kernels"],
    deps = [
        ":deep_rows",
        ":interpolation",
        ":resize_rows",
        "//core:status",
        "//core:tensor",
        "//kernels/color:alpha",
        "//kernels/crop",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "resize",
    srcs = ["resize.cc"],
    hdrs = ["resize.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":interpolation",
        ":pick",
        ":plan",
        "//core:buffer_pool",
        "//core:operator",
        "//core:params",
        "//core:tensor",
        "//core:try_parallel_for",
        "//kernels/simd:target",
        "//kernels/transpose:copy",
    ],
)

headrace_test(
    name = "resize_test",
    srcs = ["resize_test.cc"],
    deps = [
        ":plan",
        ":resize",
        "//core:random",
        "//core:threads",
        "//tests/reference:resize",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "resize_benchmark",
    srcs = ["resize_benchmark.cc"],
    deps = [
        ":resize",
        "//core:threads",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "pick",
    srcs = ["pick.cc"],
    hdrs = ["pick.h"],
    deps = [
        ":plan",
        ":resize_rows",
        "//core:buffer_pool",
        "//core:status",
        "//kernels/transpose:copy_gather",
        "//kernels/transpose:copy_rows",
    ],
)

headrace_simd_library(
    name = "deep_rows",
    src = "deep_rows.cc",
    hdrs = ["deep_rows.h"],
    deps = [
        "//core:dtype",
        "//kernels/simd:loops",
    ],
)
