load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_simd_library(
    name = "blur_rows",
    src = "blur_rows.cc",
    hdrs = ["blur_rows.h"],
    deps = ["//kernels/simd:loops"],
)

headrace_library(
    name = "blur",
    srcs = ["blur.cc"],
    hdrs = ["blur.h"],
    visibility = ["//:from_kernels"],
    deps = [
        ":blur_rows",
        "//core:random",
        "//core:tensor",
        "//kernels/cast:elements",
        "//kernels/transpose:copy",
    ],
)

headrace_test(
    name = "blur_test",
    srcs = ["blur_test.cc"],
    deps = [
        ":blur",
        ":blur_rows",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)
