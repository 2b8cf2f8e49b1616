load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "braces",
    srcs = ["braces.cc"],
    hdrs = ["braces.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        "//core:status",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "glob",
    srcs = ["glob.cc"],
    hdrs = ["glob.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        "//core:interrupt",
        "//core:status",
        "//datasets/storage",
        "//datasets/storage:file",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_test(
    name = "glob_test",
    srcs = ["glob_test.cc"],
    deps = [
        ":glob",
        "//tests/support:files",
    ],
)
