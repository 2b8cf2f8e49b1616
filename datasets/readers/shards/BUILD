load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "shard_pattern",
    srcs = ["shard_pattern.cc"],
    hdrs = ["shard_pattern.h"],
    visibility = ["//datasets:from_readers"],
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
    deps = [
        ":shard_file",
        "//core:digest",
        "//core:tensor",
        "//datasets/codecs/archive:tar",
        "//datasets/codecs/image",
        "//datasets/codecs/intact",
        "//datasets/sources:file_list",
        "//datasets/sources:photo_options",
        "//datasets/storage:byte_cache",
        "//datasets/storage:name_list",
        "//datasets/storage:path",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "shard_index",
    srcs = ["shard_index.cc"],
    hdrs = ["shard_index.h"],
    visibility = ["//datasets:from_readers"],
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
        "//datasets/codecs/archive:gzip",
        "//datasets/storage",
        "//datasets/storage:cache_section",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
        "//datasets/storage:sniff",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "shards",
    srcs = [
        "index_shards.cc",
        "shard_fields.cc",
        "tar_shards.cc",
    ],
    hdrs = [
        "shard_fields.h",
        "tar_shards.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":shard",
        ":shard_index",
        ":shard_pattern",
        "//core:digest",
        "//core:threads",
        "//core:try_parallel_for",
        "//core:waiting_threads",
        "//datasets:dataset",
        "//datasets:reader",
        "//datasets/codecs/npy",
        "//datasets/readers/fields",
        "//datasets/sources:mask_options",
        "//datasets/sources:photo_options",
        "//datasets/sources:roles",
        "//datasets/storage:output_file",
        "//datasets/storage:path",
        "//datasets/storage:sniff",
        "//datasets/storage:url",
    ],
)
