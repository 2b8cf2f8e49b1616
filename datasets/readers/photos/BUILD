load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "photos",
    srcs = [
        "image_files.cc",
        "image_folder.cc",
        "manifest.cc",
    ],
    hdrs = ["photos.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":class_labels",
        ":folder_walk",
        ":passed_over",
        ":sibling_classes",
        "//core:digest",
        "//core:tensor",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:format",
        "//datasets/codecs/csv:table_columns",
        "//datasets/codecs/csv:table_file",
        "//datasets/readers/fields",
        "//datasets/readers/shards",
        "//datasets/sources:path_list",
        "//datasets/sources:photo_options",
        "//datasets/storage:file",
        "//datasets/storage:listed_paths",
        "//datasets/storage:name_list",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_test(
    name = "photos_test",
    srcs = ["photos_test.cc"],
    deps = [
        ":photos",
        "//datasets/readers/shards:shard_pattern",
        "//datasets/transforms:transform",
        "//tests/support:archives",
        "//tests/support:files",
        "//tests/support:images",
        "//tests/support:pairs",
        "//tests/support:tensors",
        "//tests/support:warnings",
    ],
)

headrace_library(
    name = "passed_over",
    srcs = ["passed_over.cc"],
    hdrs = ["passed_over.h"],
    deps = [
        ":folder_walk",
        "//core:warning",
        "//datasets:dataset",
        "//datasets/storage:name_list",
        "//datasets/storage:path",
    ],
)

headrace_library(
    name = "sibling_classes",
    srcs = ["sibling_classes.cc"],
    hdrs = ["sibling_classes.h"],
    deps = [
        ":folder_walk",
        "//core:status",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "folder_walk",
    srcs = ["folder_walk.cc"],
    hdrs = ["folder_walk.h"],
    visibility = ["//datasets/readers:__subpackages__"],
    deps = [
        "//core:interrupt",
        "//core:status",
        "//datasets/codecs/image",
        "//datasets/storage",
        "//datasets/storage:file",
        "//datasets/storage:name_list",
        "//datasets/storage:path",
        "//datasets/storage:sniff",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "class_labels",
    hdrs = ["class_labels.h"],
    deps = ["//core:status"],
)
