load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":conventions",
        "//core:params",
        "//core:status",
        "//core:tensor",
        "//core:value_parser",
        "//datasets/storage:file",
        "//datasets/storage:output_file",
        "//datasets/storage:sniff",
        "//kernels/transpose:copy",
    ],
)

headrace_test(
    name = "npy_test",
    srcs = ["npy_test.cc"],
    deps = [
        ":npy",
        "//datasets/storage:file",
        "//tests/support:files",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "conventions",
    srcs = ["conventions.cc"],
    hdrs = ["conventions.h"],
    visibility = ["//datasets:from_codecs"],
    deps = ["//core:tensor"],
)
