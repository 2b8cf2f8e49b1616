load("//tools/build_defs:cc.bzl", "headrace_binary", "headrace_library", "headrace_test")
load("//tools/python:defs.bzl", "headrace_pytest")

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

headrace_library(
    name = "examples",
    srcs = ["examples.cc"],
    hdrs = ["examples.h"],
    deps = [
        "//core:operator",
        "//core:status",
        "//core:tensor",
        "//core:value",
        "//core:value_parser",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "pages",
    srcs = ["pages.cc"],
    hdrs = ["pages.h"],
    deps = [
        ":examples",
        ":figure",
        "//core:operator",
        "//core:status",
        "//core:value_parser",
        "//core:wrap_text",
        "//datasets/transforms:step",
    ],
)

headrace_binary(
    name = "write_pages",
    srcs = ["write_pages.cc"],
    deps = [
        ":pages",
        "//datasets/io:file",
        "//datasets/io:output_file",
        "//datasets/transforms:transform",
        "//kernels/registry",
    ],
)

headrace_test(
    name = "figure_test",
    srcs = ["figure_test.cc"],
    deps = [
        ":figure",
        ":pages",
        ":svg",
        ":trace",
        "//kernels/cast",
        "//kernels/pad",
        "//kernels/percentile",
        "//tests/support:tensors",
    ],
)

headrace_pytest(
    name = "pages_test",
    data = [
        ":write_pages",
        "//docs/operators",
        "//tools/cli:headrace",
    ],
)
