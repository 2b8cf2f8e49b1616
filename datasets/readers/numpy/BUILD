load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "numpy",
    srcs = ["numpy.cc"],
    hdrs = ["numpy.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//datasets:arrays",
        "//datasets:reader",
        "//datasets/codecs/archive:stored_file",
        "//datasets/codecs/npy",
        "//datasets/readers/fields",
        "//datasets/sources:mask_options",
        "//datasets/sources:roles",
        "//datasets/storage:path",
        "//datasets/storage:remote_options",
        "//datasets/storage:url",
        "//third_party:json",
    ],
)
