load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "figure",
    srcs = ["figure.cc"],
    hdrs = ["figure.h"],
    visibility = ["//:from_tools"],
    deps = [
        ":cells",
        ":method_chart",
        ":svg",
        ":trace",
        "//core:operator",
        "//core:status",
        "//core:tensor",
        "//core:value",
        "//core:value_parser",
    ],
)

headrace_library(
    name = "svg",
    srcs = ["svg.cc"],
    hdrs = ["svg.h"],
    deps = ["//core:status"],
)

headrace_library(
    name = "trace",
    srcs = ["trace.cc"],
    hdrs = ["trace.h"],
    deps = [
        "//core:operator",
        "//core:status",
        "//core:tensor",
        "//core:value",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "cells",
    srcs = ["cells.cc"],
    hdrs = ["cells.h"],
    deps = [
        ":svg",
        "//core:tensor",
        "//core:value",
    ],
)

headrace_library(
    name = "method_chart",
    srcs = ["method_chart.cc"],
    hdrs = ["method_chart.h"],
    deps = [
        ":cells",
        ":svg",
        ":trace",
        "//core:operator",
        "//core:status",
        "//core:tensor",
        "//core:value",
        "//kernels/percentile:percentile_params",
    ],
)

headrace_test(
    name = "figure_test",
    srcs = ["figure_test.cc"],
    deps = [
        ":figure",
        ":svg",
        ":trace",
        "//kernels/cast",
        "//kernels/pad",
        "//kernels/percentile",
        "//tests/support:tensors",
    ],
)
