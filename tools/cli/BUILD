load("//devtools/build_defs:cc.bzl", "headrace_binary", "headrace_library")
load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_binary(
    name = "headrace",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":cli",
        "//datasets/storage:network",
    ],
)

headrace_library(
    name = "cli",
    srcs = ["cli.cc"],
    hdrs = ["cli.h"],
    visibility = ["//:from_tools"],
    deps = [
        ":commands",
        "//core:interrupt",
        "//core:value_parser",
        "//core:version",
        "//kernels/simd:target",
    ],
)

headrace_library(
    name = "command",
    hdrs = ["command.h"],
    visibility = ["//:from_tools"],
    deps = [
        ":report",
        "//core:params",
    ],
)

headrace_library(
    name = "report",
    srcs = ["report.cc"],
    hdrs = ["report.h"],
    deps = [
        "//core:value",
        "//datasets/codecs/text:encoding",
        "//third_party:json",
    ],
)

headrace_library(
    name = "progress",
    srcs = ["progress.cc"],
    hdrs = ["progress.h"],
    deps = ["//core:stopwatch"],
)

headrace_library(
    name = "interrupt",
    srcs = ["interrupt.cc"],
    hdrs = ["interrupt.h"],
    deps = ["//core:interrupt"],
)

headrace_library(
    name = "picture_name",
    srcs = ["picture_name.cc"],
    hdrs = ["picture_name.h"],
    deps = ["//core:status"],
)

headrace_library(
    name = "stream",
    srcs = ["stream.cc"],
    hdrs = ["stream.h"],
    deps = [
        ":command",
        ":progress",
        "//core:interrupt",
        "//core:threads",
        "//datasets:reader",
        "//datasets/loader",
        "//datasets/readers:source",
        "//datasets/transforms:transform",
    ],
)

headrace_library(
    name = "value_summary",
    srcs = ["value_summary.cc"],
    hdrs = ["value_summary.h"],
    deps = [
        "//core:random",
        "//core:status",
        "//kernels/percentile",
    ],
)

headrace_library(
    name = "commands",
    srcs = [
        "bench.cc",
        "check.cc",
        "download.cc",
        "export.cc",
        "index.cc",
        "info.cc",
        "inspect.cc",
        "op.cc",
        "ops.cc",
        "preview.cc",
        "process.cc",
        "recipe.cc",
    ],
    hdrs = ["commands.h"],
    deps = [
        ":command",
        ":field_files",
        ":field_summary",
        ":interrupt",
        ":picture_name",
        ":progress",
        ":stream",
        ":value_summary",
        "//core:stopwatch",
        "//core:threads",
        "//core:value_parser",
        "//core:version",
        "//core:wrap_text",
        "//datasets:labels",
        "//datasets/codecs/image:png_writer",
        "//datasets/codecs/npy",
        "//datasets/download",
        "//datasets/download:curl_transfer",
        "//datasets/preview",
        "//datasets/readers:source",
        "//datasets/readers/photos",
        "//datasets/storage:cache_folder",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
        "//datasets/transforms:preprocess",
        "//datasets/transforms:transform",
        "//datasets/transforms/canvas:box",
        "//datasets/transforms/presets:pretrained",
        "//kernels/cast",
        "//kernels/registry",
        "//kernels/simd:target",
        "//tools/cli/figures:figure",
    ],
)

headrace_pytest(
    name = "cli_test",
    data = [":headrace"],
)

headrace_pytest(
    name = "fields_test",
    data = [":headrace"],
)

headrace_pytest(
    name = "op_test",
    data = [":headrace"],
)

headrace_library(
    name = "field_summary",
    srcs = ["field_summary.cc"],
    hdrs = ["field_summary.h"],
    deps = [
        ":report",
        "//datasets:dataset",
        "//datasets/batch",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "field_files",
    srcs = ["field_files.cc"],
    hdrs = ["field_files.h"],
    deps = [
        ":report",
        "//datasets/batch",
        "//datasets/codecs/npy",
        "//datasets/storage:file",
        "//datasets/storage:output_file",
    ],
)
