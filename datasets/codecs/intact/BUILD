load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "intact",
    hdrs = ["intact.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        "//datasets/codecs/image",
        "//datasets/codecs/npy",
        "//datasets/storage:sniff",
    ],
)
