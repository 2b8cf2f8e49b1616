load("//tools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "reader",
    hdrs = ["reader.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:params",
        "//datasets:dataset",
    ],
)

headrace_library(
    name = "source",
    srcs = ["source.cc"],
    hdrs = ["source.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":reader",
        "//core:registry",
        "//core:value",
        "//datasets:dataset",
    ],
)
