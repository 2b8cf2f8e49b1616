load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "name_list",
    hdrs = ["name_list.h"],
)

headrace_library(
    name = "cache_entry",
    srcs = ["cache_entry.cc"],
    hdrs = ["cache_entry.h"],
    deps = [
        "//core:status",
        "//datasets/io:cache",
        "//datasets/storage:output_file",
    ],
)

headrace_library(
    name = "pixel_cache",
    srcs = ["pixel_cache.cc"],
    hdrs = ["pixel_cache.h"],
    deps = [
        "//core:digest",
        "//core:random",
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
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        "//core:status",
        "//datasets/storage:file",
    ],
)

headrace_library(
    name = "photos",
    srcs = [
        "image_files.cc",
        "image_folder.cc",
        "tar_shards.cc",
    ],
    hdrs = [
        "photos.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":cache_entry",
        ":name_list",
        ":options",
        ":photo_dataset",
        ":shard",
        ":shard_pattern",
        "//core:digest",
        "//core:threads",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets/readers:reader",
        "//datasets/storage:file",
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
    ],
)

headrace_library(
    name = "options",
    hdrs = ["options.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//datasets/codecs/image",
        "//datasets/readers:reader",
    ],
)

headrace_library(
    name = "photo_dataset",
    srcs = ["photo_dataset.cc"],
    hdrs = ["photo_dataset.h"],
    deps = [
        ":cache_entry",
        ":options",
        ":pixel_cache",
        "//core:digest",
        "//datasets:dataset",
        "//datasets/storage:file",
    ],
)

headrace_library(
    name = "shard",
    srcs = ["shard.cc"],
    hdrs = ["shard.h"],
    deps = [
        ":cache_entry",
        ":name_list",
        ":options",
        "//core:digest",
        "//core:tensor",
        "//datasets/codecs:sniff",
        "//datasets/codecs/archive:gzip",
        "//datasets/codecs/archive:tar",
        "//datasets/storage:file",
        "//datasets/storage:file_lock",
        "//datasets/storage:output_file",
    ],
)
