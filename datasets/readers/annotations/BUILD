load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "coco",
    srcs = [
        "coco.cc",
        "coco_sides.cc",
    ],
    hdrs = [
        "coco.h",
        "coco_sides.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":coco_sources",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/codecs/archive:stored_file",
        "//datasets/codecs/coco:coco_file",
        "//datasets/codecs/text:encoding",
        "//datasets/readers/photos:folder_walk",
        "//datasets/sources:photo_options",
        "//datasets/storage:listed_paths",
        "//datasets/storage:path",
    ],
)

headrace_library(
    name = "coco_sources",
    srcs = ["coco_sources.cc"],
    hdrs = ["coco_sources.h"],
    deps = [
        "//datasets/codecs/coco:outline",
        "//datasets/readers/fields",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "segmentation",
    srcs = ["segmentation.cc"],
    hdrs = ["segmentation.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//datasets:reader",
        "//datasets/readers/fields",
        "//datasets/readers/photos:folder_walk",
        "//datasets/sources:mask_options",
        "//datasets/sources:photo_options",
        "//datasets/storage:path",
    ],
)
