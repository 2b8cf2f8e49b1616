load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "fields",
    srcs = [
        "//datasets/sources:array_rows.cc",
        "//datasets/sources:array_source.cc",
        "//datasets/sources:field_dataset.cc",
        "//datasets/sources:image_source.cc",
        "//datasets/sources:text_source.cc",
    ],
    hdrs = ["fields.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:digest",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets:labels",
        "//datasets/codecs/npy",
        "//datasets/codecs/text:encoding",
        "//datasets/sources:array_adapter",
        "//datasets/sources:file_list",
        "//datasets/sources:image_opener",
        "//datasets/sources:mask_converter",
        "//datasets/sources:mask_file",
        "//datasets/sources:mask_options",
        "//datasets/sources:offsets",
        "//datasets/sources:path_list",
        "//datasets/sources:photo_options",
        "//datasets/storage:file",
        "//kernels/cast",
        "//kernels/transpose:copy",
    ],
)
