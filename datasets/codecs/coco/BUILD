load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "json_items",
    srcs = ["json_items.cc"],
    hdrs = ["json_items.h"],
    deps = [
        "//core:interrupt",
        "//datasets/storage:stream",
        "//third_party:fast_float",
        "//third_party:rapidjson",
    ],
)

headrace_library(
    name = "outline",
    srcs = ["outline.cc"],
    hdrs = ["outline.h"],
    visibility = ["//datasets:from_codecs"],
    deps = ["//core:status"],
)

headrace_library(
    name = "coco_file",
    srcs = ["coco_file.cc"],
    hdrs = ["coco_file.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":json_items",
        ":outline",
        "//datasets/storage:stream",
    ],
)
