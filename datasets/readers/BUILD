# The manual has fixed the paths of these headers. classic/ and tables/ implement them.

load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "source",
    srcs = ["source.cc"],
    hdrs = ["source.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":cifar",
        ":csv",
        ":mnist",
        ":uci_housing",
        "//core:fork",
        "//core:registry",
        "//core:value",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/download:catalog",
        "//datasets/readers/annotations:coco",
        "//datasets/readers/annotations:segmentation",
        "//datasets/readers/discovery:recognize",
        "//datasets/readers/numpy",
        "//datasets/readers/photos",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "labelled_images",
    srcs = ["classic/labelled_images.cc"],
    hdrs = ["classic/labelled_images.h"],
    deps = [
        "//datasets:reader",
        "//datasets/readers/discovery:locate",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "mnist",
    srcs = ["classic/mnist.cc"],
    hdrs = ["mnist.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":labelled_images",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/codecs/idx",
        "//datasets/readers/discovery:locate",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "cifar",
    srcs = ["classic/cifar.cc"],
    hdrs = ["cifar.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":labelled_images",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/codecs/pickle",
        "//datasets/readers/discovery:locate",
        "//datasets/storage:sniff",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "uci_housing",
    srcs = ["classic/uci_housing.cc"],
    hdrs = ["uci_housing.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:format",
        "//datasets/codecs/csv:records",
        "//datasets/codecs/csv:table_file",
        "//datasets/readers/discovery:locate",
        "//datasets/storage:sniff",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "csv_options",
    hdrs = ["tables/csv_options.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//datasets:reader",
        "//datasets/codecs/csv:column",
        "//datasets/codecs/csv:format",
        "//datasets/storage:remote_options",
    ],
)

headrace_library(
    name = "table_statistics",
    srcs = ["tables/table_statistics.cc"],
    hdrs = ["table_statistics.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:tensor",
        "//datasets/storage",
        "//datasets/storage:file",
        "//datasets/storage:sniff",
        "//kernels/cast",
        "//third_party:json",
    ],
)

headrace_library(
    name = "table_fit",
    srcs = ["tables/table_fit.cc"],
    hdrs = ["tables/table_fit.h"],
    deps = [
        ":csv_options",
        ":table_statistics",
        "//datasets/storage:file",
        "//kernels/percentile",
    ],
)

headrace_library(
    name = "table_plan",
    srcs = ["tables/table_plan.cc"],
    hdrs = ["tables/table_plan.h"],
    deps = [
        ":csv_options",
        ":table_fit",
        ":table_statistics",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:table_columns",
        "//datasets/codecs/csv:table_file",
    ],
)

headrace_library(
    name = "csv",
    srcs = ["tables/csv.cc"],
    hdrs = ["csv.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":csv_options",
        ":table_fit",
        ":table_plan",
        ":table_statistics",
        "//core:random",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/codecs/csv:table_file",
        "//datasets/storage:output_file",
        "//kernels/cast:elements",
    ],
)

headrace_test(
    name = "readers_test",
    srcs = [
        "classic/cifar_test.cc",
        "classic/mnist_test.cc",
        "classic/uci_housing_test.cc",
        "source_test.cc",
        "tables/csv_test.cc",
    ],
    deps = [
        ":cifar",
        ":csv",
        ":mnist",
        ":source",
        ":table_statistics",
        ":uci_housing",
        "//core:random",
        "//core:threads",
        "//tests/support:archives",
        "//tests/support:dataset_files",
        "//tests/support:files",
        "//tests/support:readers",
        "//tests/support:tensors",
    ],
)

headrace_test(
    name = "files_test",
    srcs = ["files_test.cc"],
    deps = [
        ":source",
        "//core:arena",
        "//datasets/loader",
        "//datasets/storage:network",
        "//kernels/cast",
        "//tests/support:archives",
        "//tests/support:files",
        "//tests/support:http_server",
        "//tests/support:images",
        "//tests/support:loading",
        "//tests/support:pairs",
        "//tests/support:tensors",
    ],
)
