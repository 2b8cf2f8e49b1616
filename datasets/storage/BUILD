load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "file",
    srcs = [
        "bytes.cc",
        "file.cc",
    ],
    hdrs = [
        "bytes.h",
        "file.h",
    ],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":path",
        ":url",
        "//core:digest",
        "//core:interrupt",
        "//core:tensor",
    ],
)

headrace_library(
    name = "stream",
    srcs = ["stream.cc"],
    hdrs = ["stream.h"],
    visibility = ["//datasets:from_storage"],
    deps = [":file"],
)

headrace_library(
    name = "output_file",
    srcs = ["output_file.cc"],
    hdrs = ["output_file.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":file",
        ":path",
        "//core:interrupt",
        "//core:status",
    ],
)

headrace_library(
    name = "file_lock",
    srcs = ["file_lock.cc"],
    hdrs = ["file_lock.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":file",
        "//core:interrupt",
        "//core:status",
    ],
)

headrace_library(
    name = "checksum",
    srcs = ["checksum.cc"],
    hdrs = ["checksum.h"],
    visibility = ["//datasets:from_storage"],
    deps = ["//third_party:crypto"],
)

headrace_test(
    name = "storage_test",
    srcs = ["file_test.cc"],
    deps = [
        ":cache_folder",
        ":checksum",
        ":file",
        ":file_lock",
        ":output_file",
        ":sniff",
        "//tests/support:files",
    ],
)

headrace_library(
    name = "path",
    srcs = ["path.cc"],
    hdrs = ["path.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":url",
        "//core:environment",
    ],
)

headrace_library(
    name = "url",
    srcs = ["url.cc"],
    hdrs = ["url.h"],
    visibility = ["//datasets:from_storage"],
)

headrace_library(
    name = "remote_options",
    hdrs = ["remote_options.h"],
    visibility = ["//visibility:public"],
    deps = ["//core:params"],
)

headrace_library(
    name = "network",
    srcs = ["network.cc"],
    hdrs = ["network.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":http_client",
        ":storage",
    ],
)

headrace_library(
    name = "aws_profile",
    srcs = [
        "aws_config.cc",
        "aws_profile.cc",
        "s3_xml.cc",
    ],
    hdrs = [
        "aws_config.h",
        "aws_profile.h",
        "s3_xml.h",
    ],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        ":file",
        ":transfer",
        ":url",
        "//core:environment",
        "//core:fork",
        "//core:interrupt",
        "//core:status",
        "//third_party:json",
    ],
)

headrace_library(
    name = "storage",
    srcs = [
        "remote_storage.cc",
        "storage.cc",
    ],
    hdrs = [
        "remote_storage.h",
        "storage.h",
    ],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":aws_profile",
        ":file",
        ":remote_options",
        ":transfer",
        ":url",
        "//core:digest",
        "//core:environment",
        "//core:fork",
        "//core:interrupt",
    ],
)

headrace_library(
    name = "cache_section",
    srcs = ["cache_section.cc"],
    hdrs = ["cache_section.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":cache_folder",
        ":file_lock",
        ":output_file",
        ":path",
        "//core:status",
    ],
)

headrace_library(
    name = "slot_file",
    srcs = ["slot_file.cc"],
    hdrs = ["slot_file.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":file",
        "//core:status",
        "//core:warning",
    ],
)

headrace_library(
    name = "byte_cache",
    srcs = ["byte_cache.cc"],
    hdrs = ["byte_cache.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":cache_section",
        ":file",
        ":slot_file",
        "//core:digest",
        "//core:tensor",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "sniff",
    srcs = ["sniff.cc"],
    hdrs = ["sniff.h"],
    visibility = ["//datasets:from_storage"],
    deps = ["//core:status"],
)

headrace_library(
    name = "cache_folder",
    srcs = ["cache_folder.cc"],
    hdrs = ["cache_folder.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":path",
        "//core:environment",
        "//core:status",
    ],
)

headrace_library(
    name = "listed_paths",
    srcs = ["listed_paths.cc"],
    hdrs = ["listed_paths.h"],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":path",
        ":url",
        "//core:status",
    ],
)

headrace_library(
    name = "name_list",
    hdrs = ["name_list.h"],
    visibility = ["//datasets:from_storage"],
)

headrace_test(
    name = "remote_test",
    srcs = ["remote_test.cc"],
    deps = [
        ":cache_section",
        ":network",
        ":path",
        ":storage",
        "//tests/support:files",
        "//tests/support:http_server",
    ],
)

headrace_library(
    name = "transfer",
    srcs = ["http/transfer.cc"],
    hdrs = ["http/transfer.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":url",
        "//core:random",
        "//core:status",
        "//core:stopwatch",
    ],
)

headrace_library(
    name = "http_client",
    srcs = [
        "http/client.cc",
        "http/pool.cc",
        "http/trust.cc",
    ],
    hdrs = [
        "http/client.h",
        "http/pool.h",
        "http/trust.h",
    ],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":transfer",
        ":url",
        "//core:environment",
        "//core:fork",
        "//core:interrupt",
        "//core:stopwatch",
        "//core:version",
        "//third_party:crypto",  # keep
        "//third_party:curl",
        "//third_party:ssl",
    ],
)
