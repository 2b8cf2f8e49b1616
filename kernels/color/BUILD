load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_simd_library", "headrace_test")

headrace_simd_library(
    name = "color_rows",
    src = "color_rows.cc",
    hdrs = ["color_rows.h"],
    deps = ["//kernels/simd:loops"],
)

headrace_library(
    name = "color",
    srcs = ["color.cc"],
    hdrs = ["color.h"],
    visibility = ["//:from_kernels"],
    deps = [":color_rows"],
)

headrace_library(
    name = "mix",
    srcs = ["mix.cc"],
    hdrs = ["mix.h"],
    visibility = ["//:from_kernels"],
    deps = [
        ":color_rows",
        "//core:dtype",
        "//kernels/cast:elements",
    ],
)

headrace_test(
    name = "color_test",
    srcs = ["color_test.cc"],
    deps = [
        ":alpha",
        ":byte_table",
        ":color",
        ":mix",
        ":noise",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "color_benchmark",
    srcs = ["color_benchmark.cc"],
    deps = [
        ":color",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "alpha",
    srcs = ["alpha.cc"],
    hdrs = ["alpha.h"],
    visibility = ["//:from_kernels"],
    deps = [":color_rows"],
)

headrace_simd_library(
    name = "byte_table",
    src = "byte_table.cc",
    hdrs = ["byte_table.h"],
    visibility = ["//:from_kernels"],
    deps = ["//kernels/simd:loops"],
)

headrace_simd_library(
    name = "tone_rows",
    src = "tone_rows.cc",
    hdrs = ["tone_rows.h"],
    deps = ["//kernels/simd:loops"],
)

headrace_library(
    name = "tone",
    srcs = ["tone.cc"],
    hdrs = ["tone.h"],
    visibility = ["//:from_kernels"],
    deps = [
        ":byte_table",
        ":tone_rows",
    ],
)

headrace_test(
    name = "tone_test",
    srcs = ["tone_test.cc"],
    deps = [
        ":tone",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_simd_library(
    name = "noise",
    src = "noise.cc",
    hdrs = ["noise.h"],
    visibility = ["//:from_kernels"],
    deps = [
        "//core:random",
        "//kernels/simd:loops",
    ],
)

headrace_simd_library(
    name = "stretch",
    src = "stretch.cc",
    hdrs = ["stretch.h"],
    visibility = ["//:from_kernels"],
    deps = ["//kernels/simd:loops"],
)

headrace_library(
    name = "chain",
    srcs = ["chain.cc"],
    hdrs = ["chain.h"],
    visibility = ["//:from_kernels"],
    deps = [
        ":byte_table",
        ":color",
        "//kernels/crop",
    ],
)
