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
    visibility = ["//datasets:from_sources"],
    deps = [
        ":file_list",
        ":photo_options",
        "//core:digest",
        "//datasets/codecs/intact",
        "//datasets/storage",
        "//datasets/storage:byte_cache",
        "//datasets/storage:name_list",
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
    visibility = ["//datasets:from_sources"],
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
    visibility = ["//datasets:from_sources"],
    deps = ["//core:status"],
)

headrace_library(
    name = "mask_file",
    srcs = ["mask_file.cc"],
    hdrs = ["mask_file.h"],
    visibility = ["//datasets:from_sources"],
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
    visibility = ["//datasets:from_sources"],
    deps = [
        "//core:params",
        "//datasets:dataset",
        "//datasets/codecs/image:decoders",
        "//datasets/storage:file",
    ],
)

headrace_library(
    name = "array_adapter",
    srcs = ["array_adapter.cc"],
    hdrs = ["array_adapter.h"],
    visibility = ["//datasets:from_sources"],
    deps = [
        ":mask_converter",
        "//datasets:dataset",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "pixel_cache",
    srcs = ["pixel_cache.cc"],
    hdrs = ["pixel_cache.h"],
    visibility = ["//datasets:from_sources"],
    deps = [
        ":file_list",
        ":photo_options",
        "//core:digest",
        "//core:random",
        "//core:warning",
        "//datasets/codecs/image",
        "//datasets/storage:cache_section",
        "//datasets/storage:slot_file",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "photo_options",
    hdrs = ["photo_options.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//datasets:reader",
        "//datasets/codecs/image",
        "//datasets/storage:remote_options",
    ],
)

# These implement readers/fields/fields.h, whose path the manual has fixed.
exports_files(
    [
        "array_rows.cc",
        "array_source.cc",
        "field_dataset.cc",
        "image_source.cc",
        "text_source.cc",
    ],
    visibility = ["//datasets/readers/fields:__pkg__"],
)

headrace_library(
    name = "image_field",
    srcs = ["image_field.cc"],
    hdrs = ["image_field.h"],
    visibility = ["//datasets:from_sources"],
    deps = [
        ":file_list",
        "//datasets:dataset",
        "//datasets/codecs/image",
        "//datasets/storage:file",
    ],
)
