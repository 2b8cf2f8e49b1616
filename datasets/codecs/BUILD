load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "sniff",
    srcs = ["sniff.cc"],
    hdrs = ["sniff.h"],
    visibility = ["//:from_datasets"],
    deps = ["//core:status"],
)
