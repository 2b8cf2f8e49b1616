load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "dataset",
    srcs = [
        "dataset.cc",
        "field.cc",
        "sample.cc",
        "scratch.cc",
    ],
    hdrs = [
        "dataset.h",
        "field.h",
        "sample.h",
        "scratch.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:buffer_pool",
        "//core:digest",
        "//core:dtype",
        "//core:params",
        "//core:status",
        "//core:tensor",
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
    name = "views",
    srcs = ["views.cc"],
    hdrs = ["views.h"],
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
    name = "views_test",
    srcs = ["views_test.cc"],
    deps = [
        ":arrays",
        ":labels",
        ":views",
        "//datasets/transforms:transform",
        "//tests/support:tensors",
    ],
)
