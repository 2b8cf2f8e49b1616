load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "main",
    testonly = True,
    srcs = [
        "main.cc",
        "sanitizer_options.cc",
    ],
    visibility = ["//:from_core"],
    deps = ["//third_party:gtest"],
    alwayslink = True,
)

headrace_library(
    name = "status_matchers",
    testonly = True,
    srcs = ["status_matchers.cc"],
    hdrs = ["status_matchers.h"],
    visibility = ["//:from_core"],
    deps = [
        "//core:status",
        "//third_party:gtest",
    ],
)

headrace_library(
    name = "simd_test",
    testonly = True,
    hdrs = ["simd_test.h"],
    visibility = ["//:from_core"],
    deps = [
        "//kernels/simd:target",
        "//third_party:gtest",
    ],
)

headrace_library(
    name = "tensors",
    testonly = True,
    srcs = ["tensors.cc"],
    hdrs = ["tensors.h"],
    visibility = ["//:from_core"],
    deps = [
        "//core:random",
        "//core:tensor",
        "//core:value",
        "//third_party:gtest",
    ],
)

headrace_library(
    name = "files",
    testonly = True,
    srcs = ["files.cc"],
    hdrs = ["files.h"],
    visibility = ["//:from_core"],
    deps = ["//third_party:gtest"],
)

headrace_library(
    name = "archives",
    testonly = True,
    srcs = ["archives.cc"],
    hdrs = ["archives.h"],
    visibility = ["//:from_core"],
    deps = ["//third_party:deflate"],
)

filegroup(
    name = "python",
    srcs = glob(["*.py"]),
    visibility = ["//:from_core"],
)

headrace_library(
    name = "images",
    testonly = True,
    srcs = ["images.cc"],
    hdrs = ["images.h"],
    visibility = ["//:from_core"],
    deps = [
        "//core:random",
        "//core:tensor",
        "//third_party:jpeg",
    ],
)

headrace_library(
    name = "dataset_files",
    testonly = True,
    srcs = ["dataset_files.cc"],
    hdrs = ["dataset_files.h"],
    visibility = ["//:from_core"],
    deps = [":archives"],
)

headrace_library(
    name = "loading",
    testonly = True,
    srcs = ["loading.cc"],
    hdrs = ["loading.h"],
    visibility = ["//:from_core"],
    deps = [
        ":status_matchers",
        ":tensors",
        "//core:random",
        "//datasets/loader",
    ],
)

headrace_library(
    name = "readers",
    testonly = True,
    srcs = ["readers.cc"],
    hdrs = ["readers.h"],
    visibility = ["//:from_core"],
    deps = [
        ":archives",
        ":files",
        ":pairs",
        ":status_matchers",
        "//core:value_parser",
        "//datasets:dataset",
        "//datasets:labels",
        "//datasets/storage:checksum",
        "//datasets/storage:file",
        "//datasets/transforms:transform",
        "//kernels/cast",
        "//kernels/cast:elements",
        "//third_party:gtest",
    ],
)

headrace_library(
    name = "warnings",
    testonly = True,
    hdrs = ["warnings.h"],
    visibility = ["//:from_core"],
    deps = ["//core:warning"],
)

headrace_library(
    name = "pairs",
    testonly = True,
    hdrs = ["pairs.h"],
    visibility = ["//:from_datasets"],
    deps = ["//datasets/batch:sample_fields"],
)

headrace_library(
    name = "http_server",
    testonly = True,
    srcs = ["http_server.cc"],
    hdrs = ["http_server.h"],
    visibility = ["//:from_datasets"],
    deps = ["//datasets/storage:url"],
)
