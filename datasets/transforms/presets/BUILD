load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "libraries",
    srcs = [
        "config.cc",
        "cut_stages.cc",
        "processors.cc",
        "size_stages.cc",
        "timm.cc",
        "transformers.cc",
        "translation.cc",
    ],
    hdrs = [
        "config.h",
        "libraries.h",
        "processors.h",
        "translation.h",
    ],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        "//core:params",
        "//kernels/resize:interpolation",
        "//third_party:json",
    ],
)

headrace_library(
    name = "pretrained",
    srcs = ["pretrained.cc"],
    hdrs = ["pretrained.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":libraries",
        "//core:value_parser",
        "//datasets/codecs/text:encoding",
        "//datasets/storage:file",
        "//datasets/storage:path",
        "//datasets/transforms:transform",
        "//kernels/resize:interpolation",
    ],
)

headrace_test(
    name = "serving_test",
    srcs = ["serving_test.cc"],
    deps = [
        ":pretrained",
        "//core:arena",
        "//datasets/transforms:preprocess",
        "//tests/support:files",
        "//tests/support:images",
        "//tests/support:tensors",
    ],
)
