load("//tools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "catalog",
    srcs = ["catalog.cc"],
    hdrs = ["catalog.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:fork",
        "//core:registry",
        "//datasets/io:cache",
    ],
)

headrace_library(
    name = "transfer",
    hdrs = ["transfer.h"],
    visibility = ["//visibility:public"],
    deps = ["//core:status"],
)

headrace_library(
    name = "part_file",
    srcs = ["part_file.cc"],
    hdrs = ["part_file.h"],
    deps = [
        "//core:status",
        "//datasets/io:checksum",
        "//datasets/io:file",
    ],
)

headrace_library(
    name = "download",
    srcs = ["download.cc"],
    hdrs = ["download.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":catalog",
        ":part_file",
        ":transfer",
        "//core:params",
        "//datasets/io:file_lock",
        "//datasets/io:output_file",
        "//datasets/io:sniff",
    ],
)

headrace_library(
    name = "curl_transfer",
    srcs = ["curl_transfer.cc"],
    hdrs = ["curl_transfer.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":transfer",
        "//core:fork",
        "//core:version",
        "//third_party:curl",
    ],
)

headrace_test(
    name = "download_test",
    srcs = ["download_test.cc"],
    deps = [
        ":download",
        "//datasets/io:checksum",
        "//tests/support:files",
    ],
)
