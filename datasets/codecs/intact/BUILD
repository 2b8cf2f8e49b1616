load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "intact",
    hdrs = ["intact.h"],
    visibility = ["//:from_datasets"],
    deps = [
        "//datasets/codecs/image",
        "//datasets/codecs/npy",
        "//datasets/storage:sniff",
    ],
)
