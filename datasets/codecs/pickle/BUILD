load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "pickle",
    srcs = ["pickle.cc"],
    hdrs = ["pickle.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":pickle_text",
        "//core:tensor",
        "//datasets/codecs/npy:conventions",
        "//datasets/storage:file",
    ],
)

headrace_library(
    name = "pickle_text",
    srcs = ["pickle_text.cc"],
    hdrs = ["pickle_text.h"],
    deps = ["//datasets/codecs/text:encoding"],
)
