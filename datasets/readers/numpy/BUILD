load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "numpy",
    srcs = ["numpy.cc"],
    hdrs = ["numpy.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//datasets:arrays",
        "//datasets/codecs/archive:stored_file",
        "//datasets/codecs/npy",
        "//datasets/readers:reader",
        "//datasets/readers/fields",
        "//datasets/readers/fields:mask_options",
        "//datasets/readers/fields:roles",
        "//datasets/storage:path",
        "//datasets/storage:url",
        "//third_party:json",
    ],
)
