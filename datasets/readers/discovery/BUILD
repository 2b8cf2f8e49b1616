load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "locate",
    srcs = ["locate.cc"],
    hdrs = ["locate.h"],
    visibility = ["//datasets/readers:__subpackages__"],
    deps = [
        "//datasets/codecs/archive:stored_file",
        "//datasets/storage:path",
        "//datasets/storage:sniff",
    ],
)

headrace_library(
    name = "recognize",
    srcs = ["recognize.cc"],
    hdrs = ["recognize.h"],
    visibility = ["//datasets/readers:__subpackages__"],
    deps = [
        ":locate",
        "//core:status",
        "//datasets/codecs/image",
        "//datasets/storage:sniff",
    ],
)
