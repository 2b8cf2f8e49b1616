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
        ":mnist",
        ":reader",
        "//core:registry",
        "//core:value",
        "//datasets:dataset",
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
        "//datasets/codecs/idx",
        "//datasets:dataset",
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
        "//datasets/codecs/pickle",
        "//datasets:dataset",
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
        "mnist_test.cc",
    ],
    deps = [
        ":cifar",
        ":mnist",
        ":reader_test_support",
        "//tests/support:archives",
        "//tests/support:dataset_files",
        "//tests/support:files",
    ],
)
