load("//tools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "file",
    srcs = [
        "bytes.cc",
        "file.cc",
    ],
    hdrs = [
        "bytes.h",
        "file.h",
    ],
    visibility = ["//:from_datasets"],
    deps = ["//core:tensor"],
)

headrace_library(
    name = "output_file",
    srcs = ["output_file.cc"],
    hdrs = ["output_file.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":file",
        "//core:status",
    ],
)

headrace_library(
    name = "cache",
    srcs = ["cache.cc"],
    hdrs = ["cache.h"],
    visibility = ["//visibility:public"],
    deps = ["//core:status"],
)

headrace_library(
    name = "file_lock",
    srcs = ["file_lock.cc"],
    hdrs = ["file_lock.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":file",
        "//core:status",
    ],
)

headrace_library(
    name = "sniff",
    srcs = ["sniff.cc"],
    hdrs = ["sniff.h"],
    visibility = ["//:from_datasets"],
    deps = ["//core:status"],
)

headrace_library(
    name = "stream",
    srcs = ["stream.cc"],
    hdrs = ["stream.h"],
    visibility = ["//:from_datasets"],
    deps = [":file"],
)

headrace_library(
    name = "gzip",
    srcs = ["gzip.cc"],
    hdrs = ["gzip.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":file",
        ":output_file",
        ":sniff",
        ":stream",
        "//third_party:deflate",
        "//third_party:zlib",
    ],
)

headrace_library(
    name = "tar",
    srcs = ["tar.cc"],
    hdrs = ["tar.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":file",
        ":gzip",
        ":sniff",
        ":stream",
    ],
)

headrace_library(
    name = "zip",
    srcs = ["zip.cc"],
    hdrs = ["zip.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":file",
        ":gzip",
        ":sniff",
        ":stream",
        "//third_party:deflate",
    ],
)

headrace_test(
    name = "io_test",
    srcs = [
        "archive_test.cc",
        "file_test.cc",
    ],
    deps = [
        ":cache",
        ":checksum",
        ":file",
        ":file_lock",
        ":gzip",
        ":output_file",
        ":sniff",
        ":tar",
        ":zip",
        "//tests/support:archives",
        "//tests/support:files",
    ],
)

headrace_library(
    name = "checksum",
    srcs = ["checksum.cc"],
    hdrs = ["checksum.h"],
    visibility = ["//:from_datasets"],
    deps = [":file"],
)

headrace_library(
    name = "encoding",
    srcs = ["encoding.cc"],
    hdrs = ["encoding.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":sniff",
        ":stream",
    ],
)

headrace_library(
    name = "stored_file",
    srcs = ["stored_file.cc"],
    hdrs = ["stored_file.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":file",
        ":gzip",
        ":sniff",
        ":stream",
        ":tar",
        ":zip",
    ],
)
