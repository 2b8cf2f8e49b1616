load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_library(
    name = "crop",
    srcs = ["crop.cc"],
    hdrs = ["crop.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":block_plan",
        ":crop_rows",
        ":window",
        "//core:tensor",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "window",
    hdrs = ["window.h"],
    visibility = ["//visibility:public"],
    deps = ["//core:dtype"],
)

headrace_library(
    name = "block_plan",
    srcs = ["block_plan.cc"],
    hdrs = ["block_plan.h"],
    deps = [
        ":crop_rows",
        ":window",
    ],
)

headrace_simd_library(
    name = "crop_rows",
    src = "crop_rows.cc",
    hdrs = ["crop_rows.h"],
)

headrace_test(
    name = "crop_test",
    srcs = ["crop_test.cc"],
    deps = [
        ":crop",
        "//core:random",
        "//tests/reference:image",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "crop_benchmark",
    srcs = ["crop_benchmark.cc"],
    deps = [
        ":crop",
        "//tests/reference:image",
        "//tests/support:tensors",
    ],
)
