load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "name_list",
    hdrs = ["name_list.h"],
    visibility = ["//datasets/readers:__subpackages__"],
)

headrace_library(
    name = "cache_section",
    srcs = ["cache_section.cc"],
    hdrs = ["cache_section.h"],
    deps = [
        "//core:status",
        "//datasets/io:cache",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
    ],
)

headrace_library(
    name = "pixel_cache",
    srcs = ["pixel_cache.cc"],
    hdrs = ["pixel_cache.h"],
    deps = [
        "//core:digest",
        "//core:random",
        "//core:warning",
        "//datasets:dataset",
        "//datasets/codecs/image",
        "//datasets/storage:file",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "shard_pattern",
    srcs = ["shard_pattern.cc"],
    hdrs = ["shard_pattern.h"],
    visibility = ["//:from_tools"],
    deps = [
        "//core:status",
        "//datasets/storage:file",
        "//datasets/storage:path",
    ],
)

headrace_library(
    name = "photos",
    srcs = [
        "image_folder.cc",
        "manifest.cc",
        "photos.cc",
        "tar_shards.cc",
    ],
    hdrs = [
        "photos.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":cache_section",
        ":folder_walk",
        ":image_files",
        ":name_list",
        ":options",
        ":passed_over",
        ":photo_dataset",
        ":shard",
        ":shard_fields",
        ":shard_pattern",
        "//core:digest",
        "//core:interrupt",
        "//core:threads",
        "//core:warning",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:table_file",
        "//datasets/readers:reader",
        "//datasets/readers:table_columns",
        "//datasets/readers/fields:path_list",
        "//datasets/storage:file",
        "//datasets/storage:path",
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
        ":cache_section",
        ":name_list",
        "//core:digest",
        "//core:tensor",
        "//datasets/codecs:sniff",
        "//datasets/codecs/archive:gzip",
        "//datasets/codecs/archive:tar",
        "//datasets/codecs/image",
        "//datasets/storage:file",
        "//datasets/storage:file_lock",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
    ],
)

headrace_library(
    name = "passed_over",
    srcs = ["passed_over.cc"],
    hdrs = ["passed_over.h"],
    deps = [
        "//core:warning",
        "//datasets:dataset",
        "//datasets/codecs:sniff",
        "//datasets/storage:file",
    ],
)

headrace_library(
    name = "image_opener",
    srcs = ["image_opener.cc"],
    hdrs = ["image_opener.h"],
    visibility = ["//datasets/readers:__subpackages__"],
    deps = [
        ":cache_section",
        ":options",
        ":pixel_cache",
        "//core:digest",
        "//core:warning",
        "//datasets:dataset",
        "//datasets/storage:file",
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
    ],
)

headrace_library(
    name = "shard_fields",
    srcs = ["shard_fields.cc"],
    hdrs = ["shard_fields.h"],
    deps = [
        ":shard",
        "//core:digest",
        "//datasets/readers/fields",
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
