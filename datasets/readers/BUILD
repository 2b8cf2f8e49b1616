load("//tools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "reader",
    hdrs = ["reader.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:params",
        "//datasets:dataset",
    ],
)

headrace_library(
    name = "source",
    srcs = ["source.cc"],
    hdrs = ["source.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":cifar",
        ":csv",
        ":mnist",
        ":reader",
        ":recognize",
        ":uci_housing",
        "//core:fork",
        "//core:registry",
        "//core:value",
        "//datasets:dataset",
        "//datasets/download:catalog",
        "//datasets/readers/photos",
    ],
)

headrace_library(
    name = "locate",
    srcs = ["locate.cc"],
    hdrs = ["locate.h"],
    deps = [
        "//datasets/io:sniff",
        "//datasets/io:stored_file",
    ],
)

headrace_library(
    name = "labelled_images",
    srcs = ["labelled_images.cc"],
    hdrs = ["labelled_images.h"],
    deps = [
        ":locate",
        ":reader",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "mnist",
    srcs = ["mnist.cc"],
    hdrs = ["mnist.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":labelled_images",
        ":locate",
        ":reader",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/codecs/idx",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "cifar",
    srcs = ["cifar.cc"],
    hdrs = ["cifar.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":labelled_images",
        ":locate",
        ":reader",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/codecs/pickle",
        "//datasets/io:sniff",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "reader_test_support",
    testonly = True,
    srcs = ["reader_test_support.cc"],
    hdrs = ["reader_test_support.h"],
    visibility = ["//:from_core"],
    deps = [
        "//core:value_parser",
        "//datasets:dataset",
        "//datasets/io:checksum",
        "//datasets/io:file",
        "//datasets/transforms:transform",
        "//kernels/cast",
        "//kernels/cast:elements",
        "//tests/support:archives",
        "//tests/support:files",
        "//tests/support:status_matchers",
        "//third_party:gtest",
    ],
)

headrace_test(
    name = "readers_test",
    srcs = [
        "cifar_test.cc",
        "csv_test.cc",
        "mnist_test.cc",
        "source_test.cc",
        "uci_housing_test.cc",
    ],
    deps = [
        ":cifar",
        ":csv",
        ":mnist",
        ":reader_test_support",
        ":source",
        ":table_statistics",
        ":uci_housing",
        "//core:random",
        "//core:threads",
        "//tests/support:archives",
        "//tests/support:dataset_files",
        "//tests/support:files",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "table_statistics",
    srcs = ["table_statistics.cc"],
    hdrs = ["table_statistics.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:tensor",
        "//datasets/io:file",
        "//datasets/io:sniff",
        "//kernels/cast",
        "//third_party:json",
    ],
)

headrace_library(
    name = "csv_options",
    hdrs = ["csv_options.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":reader",
        "//datasets/codecs/csv:format",
    ],
)

headrace_library(
    name = "table_columns",
    srcs = ["table_columns.cc"],
    hdrs = ["table_columns.h"],
    deps = [
        ":csv_options",
        "//datasets/io:encoding",
    ],
)

headrace_library(
    name = "table_fit",
    srcs = ["table_fit.cc"],
    hdrs = ["table_fit.h"],
    deps = [
        ":csv_options",
        ":table_statistics",
        "//datasets/io:file",
        "//kernels/percentile",
    ],
)

headrace_library(
    name = "csv",
    srcs = ["csv.cc"],
    hdrs = ["csv.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":csv_options",
        ":reader",
        ":table_fit",
        ":table_plan",
        ":table_statistics",
        "//core:random",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/codecs/csv:table_file",
        "//datasets/io:output_file",
        "//kernels/cast:elements",
    ],
)

headrace_library(
    name = "uci_housing",
    srcs = ["uci_housing.cc"],
    hdrs = ["uci_housing.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":locate",
        ":reader",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:format",
        "//datasets/codecs/csv:records",
        "//datasets/codecs/csv:table_file",
        "//datasets/io:sniff",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "recognize",
    srcs = ["recognize.cc"],
    hdrs = ["recognize.h"],
    deps = [
        ":locate",
        "//core:status",
        "//datasets/codecs/image",
        "//datasets/io:sniff",
    ],
)

headrace_library(
    name = "table_plan",
    srcs = ["table_plan.cc"],
    hdrs = ["table_plan.h"],
    deps = [
        ":csv_options",
        ":table_columns",
        ":table_fit",
        ":table_statistics",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:table_file",
    ],
)
