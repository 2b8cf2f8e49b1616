load("//tools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "loader",
    srcs = ["loader.cc"],
    hdrs = ["loader.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":pipeline",
        ":state",
        ":stopwatch",
        ":types",
        "//core:status",
        "//datasets:dataset",
        "//kernels/simd:target",
    ],
)

headrace_library(
    name = "types",
    srcs = ["options.cc"],
    hdrs = [
        "batch.h",
        "options.h",
        "stats.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:params",
        "//core:tensor",
        "//core:threads",
    ],
)

headrace_library(
    name = "order",
    srcs = ["order.cc"],
    hdrs = ["order.h"],
    deps = [
        ":types",
        "//core:digest",
        "//core:random",
        "//datasets:dataset",
        "//datasets:labels",
    ],
)

headrace_library(
    name = "stopwatch",
    hdrs = ["stopwatch.h"],
)

headrace_library(
    name = "batch_builder",
    srcs = ["batch_builder.cc"],
    hdrs = ["batch_builder.h"],
    deps = [
        ":order",
        ":stopwatch",
        ":types",
        "//datasets/transforms:transform",
    ],
)

headrace_library(
    name = "pipeline",
    srcs = ["pipeline.cc"],
    hdrs = ["pipeline.h"],
    deps = [
        ":batch_builder",
        ":stopwatch",
        "//core:arena",
        "//core:threads",
    ],
)

headrace_library(
    name = "state",
    srcs = ["state.cc"],
    hdrs = ["state.h"],
    deps = [
        ":batch_builder",
        "//third_party:json",
    ],
)
