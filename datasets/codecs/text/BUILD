load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "encoding",
    srcs = ["encoding.cc"],
    hdrs = ["encoding.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        "//core:fork",
        "//datasets/storage:stream",
    ],
)

headrace_test(
    name = "encoding_test",
    srcs = ["encoding_test.cc"],
    deps = [":encoding"],
)
