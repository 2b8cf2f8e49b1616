load("//devtools/build_defs:cc.bzl", "headrace_binary", "headrace_library")

COPTS = ["-fvisibility=hidden"]

headrace_library(
    name = "conversions",
    srcs = [
        "arrays.cc",
        "errors.cc",
        "gil.cc",
        "last_call.cc",
        "numpy_abi.cc",
        "values.cc",
        "warnings.cc",
        "work.cc",
    ],
    hdrs = [
        "arrays.h",
        "errors.h",
        "gil.h",
        "last_call.h",
        "numpy_abi.h",
        "values.h",
        "warnings.h",
        "work.h",
    ],
    copts = COPTS,
    linkstatic = True,
    deps = [
        "//core:fork",
        "//core:interrupt",
        "//core:operator",
        "//core:params",
        "//core:status",
        "//core:tensor",
        "//core:value",
        "//core:warning",
        "//third_party/python:dlpack",  # keep
        "//third_party/python:nanobind",  # keep
    ],
)

headrace_library(
    name = "bindings",
    srcs = [
        "cli.cc",
        "datasets.cc",
        "download.cc",
        "fields.cc",
        "images.cc",
        "loader.cc",
        "module.cc",
        "operators.cc",
        "settings.cc",
        "tables.cc",
        "transform.cc",
        "views.cc",
    ],
    hdrs = [
        "bindings.h",
        "transfer.h",
    ],
    copts = COPTS,
    linkstatic = True,
    deps = [
        ":conversions",
        "//core:buffer_pool",
        "//core:dtype",
        "//core:fork",
        "//core:launcher",
        "//core:operator",
        "//core:threads",
        "//core:version",
        "//core:warning",
        "//datasets:arrays",
        "//datasets:dataset",
        "//datasets:views",
        "//datasets/codecs/image",
        "//datasets/download",
        "//datasets/download:transfer",
        "//datasets/loader",
        "//datasets/readers:source",
        "//datasets/readers:table_statistics",
        "//datasets/readers/fields",
        "//datasets/readers/photos",
        "//datasets/readers/photos:shard_pattern",
        "//datasets/storage:file",
        "//datasets/storage:path",
        "//datasets/transforms:sample_fields",
        "//datasets/transforms:transform",
        "//kernels/registry",
        "//kernels/simd:target",
        "//third_party/python:nanobind",  # keep
        "//tools/cli",
    ],
    alwayslink = True,
)

headrace_binary(
    name = "_core.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = ["-Wl,--version-script=$(location exports.lds)"],
    linkshared = True,
    visibility = ["//tools/python:__pkg__"],
    deps = [
        ":bindings",  # keep
    ],
)
