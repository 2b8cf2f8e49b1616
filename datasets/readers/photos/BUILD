load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "photos",
    srcs = [
        "image_folder.cc",
        "manifest.cc",
        "photos.cc",
        "//datasets/readers/shards:index_shards.cc",
        "//datasets/readers/shards:tar_shards.cc",
    ],
    hdrs = [
        "photos.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":class_labels",
        ":folder_walk",
        ":image_files",
        ":passed_over",
        ":photo_dataset",
        ":sibling_classes",
        "//core:digest",
        "//core:threads",
        "//core:try_parallel_for",
        "//core:waiting_threads",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:table_columns",
        "//datasets/codecs/csv:table_file",
        "//datasets/readers/shards:shard",
        "//datasets/readers/shards:shard_fields",
        "//datasets/readers/shards:shard_index",
        "//datasets/readers/shards:shard_pattern",
        "//datasets/sources:photo_options",
        "//datasets/storage:file",
        "//datasets/storage:listed_paths",
        "//datasets/storage:name_list",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
        "//datasets/storage:sniff",
        "//datasets/storage:url",
    ],
)

headrace_test(
    name = "photos_test",
    srcs = ["photos_test.cc"],
    deps = [
        ":photos",
        "//datasets:labels",
        "//datasets/readers/shards:shard_pattern",
        "//datasets/transforms:transform",
        "//tests/support:archives",
        "//tests/support:files",
        "//tests/support:images",
        "//tests/support:tensors",
        "//tests/support:warnings",
    ],
)

headrace_library(
    name = "photo_dataset",
    srcs = ["photo_dataset.cc"],
    hdrs = ["photo_dataset.h"],
    deps = [
        "//datasets:dataset",
        "//datasets/sources:image_opener",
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
        "//datasets/storage:file",
        "//datasets/storage:name_list",
        "//datasets/storage:path",
        "//datasets/storage:sniff",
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
        "//datasets/storage:file",
        "//datasets/storage:name_list",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "image_files",
    srcs = ["image_files.cc"],
    hdrs = ["image_files.h"],
    deps = [
        ":photo_dataset",
        "//core:digest",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/sources:path_list",
        "//datasets/sources:photo_options",
    ],
)

headrace_library(
    name = "class_labels",
    hdrs = ["class_labels.h"],
    deps = ["//core:status"],
)
