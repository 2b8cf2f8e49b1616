load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "c_abi",
    hdrs = ["c_abi.h"],
    visibility = ["//visibility:public"],
)

headrace_library(
    name = "table",
    srcs = ["table.cc"],
    hdrs = ["table.h"],
    deps = [
        ":c_abi",
        "//core:status",
    ],
)

headrace_library(
    name = "column",
    srcs = ["column.cc"],
    hdrs = ["column.h"],
    deps = [
        ":table",
        "//core:tensor",
        "//kernels/cast:elements",
        "//third_party:json",
    ],
)

headrace_library(
    name = "arrow",
    srcs = [
        "arrow.cc",
        "hugging_face.cc",
        "hugging_face.h",
        "sources.cc",
        "sources.h",
    ],
    hdrs = ["arrow.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":c_abi",
        ":column",
        "//core:digest",
        "//datasets:dataset",
        "//datasets/readers/fields",
        "//datasets/sources:array_adapter",
        "//datasets/sources:mask_options",
        "//datasets/sources:offsets",
        "//datasets/sources:photo_options",
        "//datasets/sources:roles",
        "//datasets/storage",
        "//datasets/storage:file",
        "//datasets/storage:sniff",
        "//datasets/storage:url",
        "//kernels/cast",
        "//kernels/cast:elements",
        "//third_party:json",
    ],
)

headrace_test(
    name = "arrow_test",
    srcs = ["arrow_test.cc"],
    deps = [":arrow"],
)
