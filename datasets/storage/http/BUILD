load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "transfer",
    srcs = ["transfer.cc"],
    hdrs = ["transfer.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:random",
        "//core:status",
        "//core:stopwatch",
        "//datasets/storage:url",
    ],
)

headrace_library(
    name = "client",
    srcs = [
        "client.cc",
        "pool.cc",
        "trust.cc",
    ],
    hdrs = [
        "client.h",
        "pool.h",
        "trust.h",
    ],
    visibility = ["//datasets:from_storage"],
    deps = [
        ":transfer",
        "//core:environment",
        "//core:fork",
        "//core:interrupt",
        "//core:stopwatch",
        "//core:version",
        "//datasets/storage:url",
        "//third_party:crypto",  # keep
        "//third_party:curl",
        "//third_party:ssl",
    ],
)
