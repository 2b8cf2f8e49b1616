load("//devtools/build_defs:cc.bzl", "headrace_binary", "headrace_library", "headrace_test")
load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_library(
    name = "examples",
    srcs = ["examples.cc"],
    hdrs = ["examples.h"],
    deps = [
        "//core:operator",
        "//core:status",
        "//core:tensor",
        "//core:value",
        "//core:value_parser",
        "//kernels/cast",
    ],
)

headrace_library(
    name = "pages",
    srcs = ["pages.cc"],
    hdrs = ["pages.h"],
    deps = [
        ":examples",
        "//core:operator",
        "//core:status",
        "//core:value_parser",
        "//core:wrap_text",
        "//datasets/transforms:step",
        "//tools/cli/figures:figure",
    ],
)

headrace_binary(
    name = "write_pages",
    srcs = ["write_pages.cc"],
    deps = [
        ":pages",
        "//datasets/storage:file",
        "//datasets/storage:output_file",
        "//datasets/transforms:transform",
        "//kernels/registry",
    ],
)

headrace_test(
    name = "pages_test",
    srcs = ["pages_test.cc"],
    deps = [
        ":pages",
        "//kernels/pad",
    ],
)

headrace_pytest(
    name = "written_pages_test",
    data = [
        ":write_pages",
        "//docs/operators",
        "//tools/cli:headrace",
    ],
)
