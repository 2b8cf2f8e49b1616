load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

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
    deps = [
        ":path",
        "//core:interrupt",
        "//core:tensor",
    ],
)

headrace_library(
    name = "stream",
    srcs = ["stream.cc"],
    hdrs = ["stream.h"],
    visibility = ["//:from_datasets"],
    deps = [":file"],
)

headrace_library(
    name = "output_file",
    srcs = ["output_file.cc"],
    hdrs = ["output_file.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":file",
        ":path",
        "//core:interrupt",
        "//core:status",
    ],
)

headrace_library(
    name = "file_lock",
    srcs = ["file_lock.cc"],
    hdrs = ["file_lock.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":file",
        "//core:interrupt",
        "//core:status",
    ],
)

headrace_library(
    name = "checksum",
    srcs = ["checksum.cc"],
    hdrs = ["checksum.h"],
    visibility = ["//:from_datasets"],
    deps = [":file"],
)

headrace_test(
    name = "storage_test",
    srcs = ["file_test.cc"],
    deps = [
        ":checksum",
        ":file",
        ":file_lock",
        ":output_file",
        "//datasets/codecs:sniff",
        "//datasets/io:cache",
        "//tests/support:archives",
        "//tests/support:files",
    ],
)

headrace_library(
    name = "path",
    srcs = ["path.cc"],
    hdrs = ["path.h"],
    visibility = ["//:from_datasets"],
)
