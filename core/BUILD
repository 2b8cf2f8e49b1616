load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "status",
    srcs = ["status.cc"],
    hdrs = ["status.h"],
    visibility = ["//visibility:public"],
)

headrace_library(
    name = "dtype",
    srcs = [
        "dtype.cc",
        "half.cc",
    ],
    hdrs = [
        "dtype.h",
        "enum_names.h",
        "half.h",
    ],
    visibility = ["//visibility:public"],
    deps = [":status"],
)

headrace_library(
    name = "fork",
    srcs = ["fork.cc"],
    hdrs = ["fork.h"],
    visibility = ["//:from_core"],
)

headrace_library(
    name = "buffer_pool",
    srcs = ["buffer_pool.cc"],
    hdrs = ["buffer_pool.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":fork",
        ":status",
    ],
)

headrace_library(
    name = "tensor",
    srcs = [
        "shape.cc",
        "tensor.cc",
    ],
    hdrs = [
        "shape.h",
        "tensor.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":buffer_pool",
        ":dtype",
        ":status",
    ],
)

headrace_library(
    name = "arena",
    srcs = ["arena.cc"],
    hdrs = ["arena.h"],
    copts = ["-fno-sanitize=thread"],
    visibility = ["//:from_core"],
    deps = [
        ":fork",
        "//third_party:tbb",
    ],
)

headrace_library(
    name = "threads",
    srcs = ["threads.cc"],
    hdrs = ["threads.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":arena",
        ":cgroup",
        ":environment",
        ":fork",
        ":interrupt",
        ":launcher",
        ":status",
        ":warning",
    ],
)

headrace_library(
    name = "random",
    srcs = [
        "permutation.cc",
        "random.cc",
    ],
    hdrs = [
        "permutation.h",
        "random.h",
    ],
    visibility = ["//visibility:public"],
)

headrace_library(
    name = "digest",
    srcs = ["digest.cc"],
    hdrs = ["digest.h"],
    visibility = ["//visibility:public"],
    deps = [":random"],
)

headrace_library(
    name = "value",
    srcs = ["value.cc"],
    hdrs = ["value.h"],
    visibility = ["//visibility:public"],
    deps = [":tensor"],
)

headrace_library(
    name = "value_parser",
    srcs = ["value_parser.cc"],
    hdrs = ["value_parser.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":status",
        ":value",
    ],
)

headrace_library(
    name = "params",
    srcs = [
        "param_traits.cc",
        "params.cc",
    ],
    hdrs = [
        "param_traits.h",
        "params.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":dtype",
        ":status",
        ":value",
        ":wrap_text",
    ],
)

headrace_library(
    name = "registry",
    hdrs = ["registry.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":fork",
        ":status",
    ],
)

headrace_library(
    name = "operator",
    hdrs = ["operator.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":params",
        ":status",
        ":tensor",
        ":value",
    ],
)

headrace_library(
    name = "version",
    hdrs = ["version.h"],
    visibility = ["//visibility:public"],
)

headrace_test(
    name = "core_test",
    srcs = [
        "dtype_test.cc",
        "params_test.cc",
        "process_test.cc",
        "random_test.cc",
        "tensor_test.cc",
        "threads_test.cc",
    ],
    deps = [
        ":arena",
        ":buffer_pool",
        ":cgroup",
        ":digest",
        ":dtype",
        ":interrupt",
        ":launcher",
        ":params",
        ":random",
        ":registry",
        ":tensor",
        ":threads",
        ":value_parser",
        "//tests/support:files",
        "//tests/support:tensors",
        "//tests/support:warnings",
    ],
)

headrace_library(
    name = "wrap_text",
    srcs = ["wrap_text.cc"],
    hdrs = ["wrap_text.h"],
    visibility = ["//:from_core"],
)

headrace_library(
    name = "stopwatch",
    hdrs = ["stopwatch.h"],
    visibility = ["//:from_core"],
)

headrace_library(
    name = "warning",
    srcs = ["warning.cc"],
    hdrs = ["warning.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":fork",
        ":status",
    ],
)

headrace_library(
    name = "interrupt",
    srcs = ["interrupt.cc"],
    hdrs = ["interrupt.h"],
    visibility = ["//:from_core"],
    deps = [":status"],
)

headrace_library(
    name = "launcher",
    srcs = ["launcher.cc"],
    hdrs = ["launcher.h"],
    visibility = ["//:from_core"],
    deps = [":status"],
)

headrace_library(
    name = "cgroup",
    srcs = ["cgroup.cc"],
    hdrs = ["cgroup.h"],
)

headrace_library(
    name = "interpreter_time",
    hdrs = ["interpreter_time.h"],
    visibility = ["//:from_core"],
)

headrace_library(
    name = "waiting_threads",
    srcs = ["waiting_threads.cc"],
    hdrs = ["waiting_threads.h"],
    visibility = ["//:from_core"],
    deps = [":interrupt"],
)

headrace_library(
    name = "environment",
    hdrs = ["environment.h"],
    visibility = ["//:from_core"],
)

headrace_library(
    name = "try_parallel_for",
    srcs = ["try_parallel_for.cc"],
    hdrs = ["try_parallel_for.h"],
    visibility = ["//:from_core"],
    deps = [
        "//core:status",
        "//core:threads",
    ],
)
