load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "dataset",
    srcs = [
        "dataset.cc",
        "field.cc",
    ],
    hdrs = [
        "dataset.h",
        "field.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:digest",
        "//core:dtype",
        "//core:params",
        "//core:tensor",
        "//datasets/codecs:sample_view",
    ],
)

headrace_library(
    name = "arrays",
    srcs = ["arrays.cc"],
    hdrs = ["arrays.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dataset",
        ":labels",
        "//core:tensor",
    ],
)

headrace_library(
    name = "labels",
    hdrs = ["labels.h"],
    visibility = ["//:from_datasets"],
    deps = [":dataset"],
)

headrace_library(
    name = "subsets",
    srcs = ["subsets.cc"],
    hdrs = ["subsets.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dataset",
        ":labels",
        "//core:digest",
        "//core:params",
        "//core:random",
    ],
)

headrace_test(
    name = "subsets_test",
    srcs = ["subsets_test.cc"],
    deps = [
        ":arrays",
        ":labels",
        ":subsets",
        "//datasets/transforms:transform",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "reader",
    hdrs = ["reader.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dataset",
        "//core:params",
    ],
)
