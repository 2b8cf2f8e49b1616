load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "file_list",
    srcs = ["file_list.cc"],
    hdrs = ["file_list.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:digest",
        "//core:tensor",
    ],
)

headrace_library(
    name = "path_list",
    srcs = ["path_list.cc"],
    hdrs = ["path_list.h"],
    visibility = ["//datasets/readers:__subpackages__"],
    deps = [
        ":file_list",
        "//core:digest",
        "//datasets/codecs/intact",
        "//datasets/readers/photos:name_list",
        "//datasets/readers/photos:options",
        "//datasets/storage",
        "//datasets/storage:byte_cache",
        "//datasets/storage:file",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "mask_options",
    srcs = ["mask_options.cc"],
    hdrs = ["mask_options.h"],
    visibility = ["//visibility:public"],
    deps = ["//core:params"],
)

headrace_library(
    name = "mask_converter",
    srcs = ["mask_converter.cc"],
    hdrs = ["mask_converter.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":mask_options",
        "//datasets:dataset",
        "//kernels/cast:elements",
        "//kernels/color:byte_table",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "offsets",
    hdrs = ["offsets.h"],
    visibility = ["//datasets/readers:__subpackages__"],
    deps = ["//core:status"],
)

headrace_library(
    name = "fields",
    srcs = [
        "array_rows.cc",
        "array_source.cc",
        "field_dataset.cc",
        "image_source.cc",
        "text_source.cc",
    ],
    hdrs = ["fields.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":array_adapter",
        ":file_list",
        ":mask_converter",
        ":mask_file",
        ":mask_options",
        ":offsets",
        ":path_list",
        "//core:digest",
        "//core:warning",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets:labels",
        "//datasets/codecs/image:decoders",
        "//datasets/codecs/npy",
        "//datasets/codecs/text:encoding",
        "//datasets/readers/photos:image_opener",
        "//datasets/readers/photos:options",
        "//datasets/storage:file",
        "//kernels/cast",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "mask_file",
    srcs = ["mask_file.cc"],
    hdrs = ["mask_file.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":mask_converter",
        "//datasets:dataset",
        "//datasets/codecs/image:decoders",
        "//datasets/codecs/image:orientation",
        "//datasets/storage:file",
    ],
)

headrace_library(
    name = "roles",
    srcs = ["roles.cc"],
    hdrs = ["roles.h"],
    visibility = ["//:from_datasets"],
    deps = [
        "//core:params",
        "//datasets:dataset",
        "//datasets/codecs/image:decoders",
        "//datasets/codecs/image:orientation",
        "//datasets/storage:file",
    ],
)

headrace_library(
    name = "array_adapter",
    srcs = ["array_adapter.cc"],
    hdrs = ["array_adapter.h"],
    visibility = ["//datasets/readers:__subpackages__"],
    deps = [
        ":mask_converter",
        "//datasets:dataset",
        "//kernels/cast",
    ],
)
