load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "gzip",
    srcs = ["gzip.cc"],
    hdrs = ["gzip.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        "//core:environment",
        "//datasets/storage:file",
        "//datasets/storage:sniff",
        "//datasets/storage:stream",
        "//third_party:deflate",
        "//third_party:zlib",
    ],
)

headrace_library(
    name = "tar",
    srcs = ["tar.cc"],
    hdrs = ["tar.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":gzip",
        "//datasets/storage:file",
        "//datasets/storage:output_file",
        "//datasets/storage:sniff",
        "//datasets/storage:stream",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "zip",
    srcs = ["zip.cc"],
    hdrs = ["zip.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":gzip",
        "//datasets/storage:file",
        "//datasets/storage:sniff",
        "//datasets/storage:stream",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "stored_file",
    srcs = ["stored_file.cc"],
    hdrs = ["stored_file.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":gzip",
        ":tar",
        ":zip",
        "//datasets/storage",
        "//datasets/storage:file",
        "//datasets/storage:path",
        "//datasets/storage:remote_options",
        "//datasets/storage:sniff",
        "//datasets/storage:stream",
        "//datasets/storage:url",
    ],
)

headrace_test(
    name = "archive_test",
    srcs = ["archive_test.cc"],
    deps = [
        ":gzip",
        ":tar",
        ":zip",
        "//tests/support:archives",
        "//tests/support:files",
    ],
)
