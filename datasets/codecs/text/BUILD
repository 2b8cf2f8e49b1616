load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "encoding",
    srcs = ["encoding.cc"],
    hdrs = ["encoding.h"],
    visibility = ["//:from_datasets"],
    deps = [
        "//datasets/codecs:sniff",
        "//datasets/storage:stream",
    ],
)
