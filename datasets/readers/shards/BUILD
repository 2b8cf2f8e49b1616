load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "shard_pattern",
    srcs = ["shard_pattern.cc"],
    hdrs = ["shard_pattern.h"],
    visibility = ["//:from_datasets"],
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
    name = "shard",
    srcs = ["shard.cc"],
    hdrs = ["shard.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":shard_file",
        "//core:digest",
        "//core:tensor",
        "//datasets/codecs/archive:tar",
        "//datasets/codecs/image",
        "//datasets/codecs/intact",
        "//datasets/sources:photo_options",
        "//datasets/storage:byte_cache",
        "//datasets/storage:name_list",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "shard_fields",
    srcs = ["shard_fields.cc"],
    hdrs = ["shard_fields.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":shard",
        "//core:digest",
        "//datasets/codecs/npy",
        "//datasets/readers/fields",
        "//datasets/sources:roles",
    ],
)

headrace_library(
    name = "shard_index",
    srcs = ["shard_index.cc"],
    hdrs = ["shard_index.h"],
    visibility = ["//:from_datasets"],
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
    visibility = ["//:from_datasets"],
    deps = [
        ":shard_index",
        "//core:digest",
        "//core:warning",
        "//datasets/codecs/archive:gzip",
        "//datasets/storage",
        "//datasets/storage:cache_section",
        "//datasets/storage:file_lock",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
        "//datasets/storage:sniff",
        "//datasets/storage:url",
    ],
)

exports_files([
    "index_shards.cc",
    "tar_shards.cc",
])
