load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "format",
    hdrs = ["format.h"],
    visibility = ["//visibility:public"],
    deps = ["//core:params"],
)

headrace_library(
    name = "cell",
    srcs = ["cell.cc"],
    hdrs = ["cell.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        "//core:status",
        "//third_party:fast_float",
    ],
)

headrace_library(
    name = "records",
    srcs = ["records.cc"],
    hdrs = ["records.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":cell",
        "//datasets/storage:stream",
        "//kernels/scan",
    ],
)

headrace_library(
    name = "layout",
    srcs = [
        "first_row.cc",
        "layout.cc",
    ],
    hdrs = [
        "first_row.h",
        "layout.h",
    ],
    deps = [
        ":cell",
        ":format",
        ":reading",
        ":records",
    ],
)

headrace_library(
    name = "table_file",
    srcs = [
        "table_file.cc",
        "table_rows.cc",
    ],
    hdrs = ["table_file.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":cell",
        ":cell_memo",
        ":format",
        ":layout",
        ":reading",
        ":records",
        "//core:threads",
        "//datasets/codecs/archive:stored_file",
        "//datasets/codecs/text:encoding",
        "//datasets/storage:sniff",
        "//kernels/scan",
        "//kernels/simd:target",
    ],
)

headrace_test(
    name = "csv_test",
    srcs = [
        "records_test.cc",
        "table_file_test.cc",
    ],
    deps = [
        ":records",
        ":table_file",
        "//core:random",
        "//core:value_parser",
        "//kernels/simd:target",
        "//tests/support:files",
    ],
)

headrace_library(
    name = "reading",
    srcs = ["reading.cc"],
    hdrs = ["reading.h"],
    deps = [
        ":cell",
        ":format",
        ":records",
    ],
)

headrace_library(
    name = "cell_memo",
    hdrs = ["cell_memo.h"],
    deps = [":records"],
)

headrace_library(
    name = "table_columns",
    srcs = ["table_columns.cc"],
    hdrs = ["table_columns.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":column",
        ":table_file",
    ],
)

headrace_library(
    name = "column",
    hdrs = ["column.h"],
    visibility = ["//visibility:public"],
    deps = ["//core:params"],
)
