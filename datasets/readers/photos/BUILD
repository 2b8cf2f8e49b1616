load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "name_list",
    hdrs = ["name_list.h"],
    visibility = ["//datasets/readers:__subpackages__"],
)

headrace_library(
    name = "pixel_cache",
    srcs = ["pixel_cache.cc"],
    hdrs = ["pixel_cache.h"],
    deps = [
        "//core:digest",
        "//core:random",
        "//datasets/codecs/image",
        "//datasets/storage:slot_file",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "shard_pattern",
    srcs = ["shard_pattern.cc"],
    hdrs = ["shard_pattern.h"],
    visibility = ["//:from_tools"],
    deps = [
        ":shard_index",
        "//core:status",
        "//datasets/storage",
        "//datasets/storage:path",
        "//datasets/storage:url",
        "//datasets/storage/pattern:braces",
        "//datasets/storage/pattern:glob",
    ],
)

headrace_library(
    name = "photos",
    srcs = [
        "image_folder.cc",
        "index_shards.cc",
        "manifest.cc",
        "photos.cc",
        "tar_shards.cc",
    ],
    hdrs = [
        "photos.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":class_labels",
        ":folder_walk",
        ":image_files",
        ":name_list",
        ":options",
        ":passed_over",
        ":photo_dataset",
        ":shard",
        ":shard_fields",
        ":shard_index",
        ":shard_pattern",
        ":sibling_classes",
        "//core:digest",
        "//core:interrupt",
        "//core:threads",
        "//core:waiting_threads",
        "//core:warning",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/codecs:sniff",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:table_file",
        "//datasets/readers:listed_paths",
        "//datasets/readers:reader",
        "//datasets/readers:table_columns",
        "//datasets/readers/fields:path_list",
        "//datasets/storage:file",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
        "//datasets/storage:url",
        "//kernels/parallel:try_parallel_for",
    ],
)

headrace_test(
    name = "photos_test",
    srcs = ["photos_test.cc"],
    deps = [
        ":photos",
        ":shard_pattern",
        "//datasets:labels",
        "//datasets/transforms:transform",
        "//tests/support:archives",
        "//tests/support:files",
        "//tests/support:images",
        "//tests/support:tensors",
        "//tests/support:warnings",
    ],
)

headrace_library(
    name = "options",
    hdrs = ["options.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//datasets/codecs/csv:format",
        "//datasets/codecs/image",
        "//datasets/readers:reader",
        "//datasets/readers/fields:mask_options",
        "//datasets/storage:remote_options",
    ],
)

headrace_library(
    name = "photo_dataset",
    srcs = ["photo_dataset.cc"],
    hdrs = ["photo_dataset.h"],
    deps = [
        ":image_opener",
        "//datasets:dataset",
    ],
)

headrace_library(
    name = "shard",
    srcs = ["shard.cc"],
    hdrs = ["shard.h"],
    deps = [
        ":name_list",
        ":options",
        ":shard_file",
        "//core:digest",
        "//core:tensor",
        "//datasets/codecs/archive:tar",
        "//datasets/codecs/image",
        "//datasets/codecs/intact",
        "//datasets/storage:byte_cache",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "passed_over",
    srcs = ["passed_over.cc"],
    hdrs = ["passed_over.h"],
    deps = [
        ":folder_walk",
        ":name_list",
        "//core:warning",
        "//datasets:dataset",
        "//datasets/codecs:sniff",
        "//datasets/storage:file",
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
    ],
)

headrace_library(
    name = "image_opener",
    srcs = ["image_opener.cc"],
    hdrs = ["image_opener.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":options",
        ":pixel_cache",
        "//core:digest",
        "//core:warning",
        "//datasets:dataset",
        "//datasets/codecs/image/fast_jpeg:entry_points",
        "//datasets/storage:cache_section",
        "//datasets/storage:file",
        "//datasets/storage:slot_file",
    ],
)

headrace_library(
    name = "folder_walk",
    srcs = ["folder_walk.cc"],
    hdrs = ["folder_walk.h"],
    visibility = ["//datasets/readers:__subpackages__"],
    deps = [
        ":name_list",
        "//core:interrupt",
        "//core:status",
        "//datasets/codecs/image",
        "//datasets/storage:file",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "shard_fields",
    srcs = ["shard_fields.cc"],
    hdrs = ["shard_fields.h"],
    deps = [
        ":shard",
        "//core:digest",
        "//datasets/codecs/npy",
        "//datasets/readers/fields",
        "//datasets/readers/fields:roles",
    ],
)

headrace_library(
    name = "image_files",
    srcs = ["image_files.cc"],
    hdrs = ["image_files.h"],
    deps = [
        ":options",
        ":photo_dataset",
        "//core:digest",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/readers/fields:path_list",
    ],
)

headrace_library(
    name = "shard_index",
    srcs = ["shard_index.cc"],
    hdrs = ["shard_index.h"],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        "//datasets/codecs/archive:tar",
        "//datasets/storage",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "shard_file",
    srcs = ["shard_file.cc"],
    hdrs = ["shard_file.h"],
    deps = [
        ":shard_index",
        "//core:digest",
        "//core:warning",
        "//datasets/codecs:sniff",
        "//datasets/codecs/archive:gzip",
        "//datasets/storage",
        "//datasets/storage:cache_section",
        "//datasets/storage:file_lock",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "class_labels",
    hdrs = ["class_labels.h"],
    deps = ["//core:status"],
)
