load("//devtools/build_defs:cc.bzl", "headrace_library")
load(":defs.bzl", "headrace_fuzz")

headrace_library(
    name = "fuzz_target",
    testonly = True,
    hdrs = ["fuzz_target.h"],
)

headrace_library(
    name = "helpers",
    testonly = True,
    srcs = ["helpers.cc"],
    hdrs = ["helpers.h"],
    deps = [
        "//core:tensor",
        "//datasets:dataset",
        "//datasets/storage:file",
        "//kernels/transpose:copy",
    ],
)

headrace_library(
    name = "libfuzzer_main",
    testonly = True,
    srcs = ["libfuzzer_main.cc"],
    deps = [
        ":fuzz_target",
        "//core:threads",
        "//datasets/storage:output_file",
    ],
)

headrace_library(
    name = "replay",
    testonly = True,
    srcs = ["replay_test.cc"],
    deps = [
        ":fuzz_target",
        "//core:random",
        "//core:status",
        "//tests/support:files",
        "//third_party:gtest",
    ],
    alwayslink = True,
)

headrace_library(
    name = "archive",
    testonly = True,
    srcs = ["archive_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/codecs/archive:stored_file",
        "//tests/support:archives",
    ],
)

headrace_library(
    name = "cifar",
    testonly = True,
    srcs = ["cifar_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/readers:cifar",
        "//tests/support:archives",
        "//tests/support:dataset_files",
    ],
)

headrace_library(
    name = "csv",
    testonly = True,
    srcs = ["csv_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/codecs/csv:cell",
        "//datasets/codecs/csv:table_file",
        "//tests/support:dataset_files",
    ],
)

headrace_library(
    name = "idx",
    testonly = True,
    srcs = ["idx_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/codecs/idx",
        "//tests/support:archives",
        "//tests/support:dataset_files",
    ],
)

headrace_library(
    name = "image",
    testonly = True,
    srcs = ["image_fuzz.cc"],
    deps = [
        ":fuzz_target",
        "//core:threads",
        "//datasets/batch:sample_fields",
        "//datasets/codecs/image",
        "//datasets/codecs/image:decoders",
        "//datasets/codecs/image:png_writer",
        "//datasets/codecs/image/fast_jpeg:entry_points",
        "//datasets/readers/fields",
        "//datasets/storage:file",
        "//kernels/transpose:copy",
        "//tests/support:archives",
        "//tests/support:images",
    ],
)

headrace_library(
    name = "npy",
    testonly = True,
    srcs = ["npy_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/codecs/npy",
    ],
)

headrace_library(
    name = "pickle",
    testonly = True,
    srcs = ["pickle_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/codecs/pickle",
        "//tests/support:dataset_files",
    ],
)

headrace_library(
    name = "shard",
    testonly = True,
    srcs = ["shard_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/readers/photos",
        "//datasets/readers/shards:shard_index",
        "//datasets/readers/shards:shard_pattern",
        "//datasets/storage:aws_profile",
        "//datasets/storage:url",
        "//tests/support:archives",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "table",
    testonly = True,
    srcs = ["table_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/readers:csv",
        "//datasets/readers:table_statistics",
        "//datasets/readers:uci_housing",
    ],
)

headrace_library(
    name = "transform",
    testonly = True,
    srcs = ["transform_fuzz.cc"],
    deps = [
        ":fuzz_target",
        "//core:value_parser",
        "//datasets/transforms:transform",
    ],
)

headrace_library(
    name = "coco",
    testonly = True,
    srcs = ["coco_fuzz.cc"],
    deps = [
        ":fuzz_target",
        ":helpers",
        "//datasets/batch:sample_fields",
        "//datasets/readers/annotations:coco",
    ],
)

[headrace_fuzz(name = file.removesuffix("_fuzz.cc")) for file in glob(["*_fuzz.cc"])]
