load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_test")

headrace_library(
    name = "loader",
    srcs = ["loader.cc"],
    hdrs = ["loader.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":feed",
        ":state",
        ":types",
        "//core:status",
        "//datasets:dataset",
        "//datasets/batch",
    ],
)

headrace_library(
    name = "types",
    srcs = ["options.cc"],
    hdrs = [
        "options.h",
        "stats.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:launcher",
        "//core:params",
        "//core:threads",
        "//datasets/batch",
    ],
)

headrace_library(
    name = "order",
    srcs = ["order.cc"],
    hdrs = ["order.h"],
    deps = [
        ":types",
        "//core:digest",
        "//core:random",
        "//datasets:dataset",
        "//datasets:labels",
    ],
)

headrace_library(
    name = "batch_builder",
    srcs = ["batch_builder.cc"],
    hdrs = ["batch_builder.h"],
    deps = [
        ":loader_plan",
        ":order",
        ":types",
        "//core:interpreter_time",
        "//core:stopwatch",
        "//datasets/batch",
        "//datasets/batch:collator",
        "//datasets/batch:runner",
    ],
)

headrace_library(
    name = "pipeline",
    srcs = ["pipeline.cc"],
    hdrs = ["pipeline.h"],
    deps = [
        ":batch_builder",
        "//core:arena",
        "//core:interrupt",
        "//core:stopwatch",
        "//core:threads",
    ],
)

headrace_library(
    name = "state",
    srcs = ["state.cc"],
    hdrs = ["state.h"],
    deps = [
        ":batch_builder",
        "//core:fork",
        "//third_party:json",
    ],
)

headrace_test(
    name = "loader_test",
    srcs = [
        "errors_test.cc",
        "fields_test.cc",
        "loader_test.cc",
        "order_test.cc",
        "ranks_test.cc",
        "resume_test.cc",
        "stress_test.cc",
    ],
    deps = [
        ":loader",
        ":order",
        "//core:arena",
        "//core:digest",
        "//datasets:arrays",
        "//datasets:labels",
        "//datasets:subsets",
        "//datasets/batch:sample_fields",
        "//datasets/readers/fields",
        "//datasets/transforms:transform",
        "//kernels/normalize",
        "//tests/reference:image",
        "//tests/support:loading",
        "//tests/support:pairs",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_benchmark(
    name = "loader_benchmark",
    srcs = ["loader_benchmark.cc"],
    deps = [
        ":loader",
        "//core:arena",
        "//datasets:arrays",
        "//datasets:subsets",
        "//datasets/readers:source",
        "//tests/support:loading",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "loader_plan",
    srcs = ["loader_plan.cc"],
    hdrs = ["loader_plan.h"],
    deps = [
        ":order",
        ":types",
        "//datasets/batch:runner",
        "//datasets/batch:sample_plan",
        "//datasets/storage",
        "//datasets/transforms:transform",
        "//kernels/simd:target",
    ],
)

headrace_library(
    name = "feed",
    srcs = ["feed.cc"],
    hdrs = ["feed.h"],
    deps = [
        ":pipeline",
        ":types",
        "//core:fork",
        "//core:stopwatch",
    ],
)

headrace_library(
    name = "batch_queue",
    srcs = ["batch_queue.cc"],
    hdrs = ["batch_queue.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":feed",
        ":types",
        "//datasets:dataset",
        "//datasets/batch",
    ],
)

headrace_test(
    name = "batch_queue_test",
    srcs = ["batch_queue_test.cc"],
    deps = [
        ":batch_queue",
        "//datasets:arrays",
        "//tests/support:tensors",
    ],
)
