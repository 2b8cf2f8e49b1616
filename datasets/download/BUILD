load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "catalog",
    srcs = ["catalog.cc"],
    hdrs = ["catalog.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:fork",
        "//core:registry",
        "//datasets/storage:cache_folder",
    ],
)

headrace_library(
    name = "part_file",
    srcs = ["part_file.cc"],
    hdrs = ["part_file.h"],
    deps = [
        "//core:status",
        "//datasets/storage:checksum",
        "//datasets/storage:file",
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
        "//core:environment",
        "//core:interrupt",
        "//core:params",
        "//datasets/storage:file_lock",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
        "//datasets/storage:sniff",
        "//datasets/storage:transfer",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "curl_transfer",
    hdrs = ["curl_transfer.h"],
    visibility = ["//visibility:public"],
    deps = ["//datasets/storage:http_client"],
)

headrace_test(
    name = "download_test",
    srcs = ["download_test.cc"],
    deps = [
        ":download",
        "//datasets/storage:checksum",
        "//tests/support:files",
    ],
)
