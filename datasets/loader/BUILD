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
    ],
)

headrace_library(
    name = "types",
    srcs = [
        "batch.cc",
        "options.cc",
    ],
    hdrs = [
        "batch.h",
        "options.h",
        "stats.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:launcher",
        "//core:params",
        "//core:tensor",
        "//core:threads",
        "//datasets:dataset",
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
        ":order",
        ":recipe",
        ":types",
        "//core:interpreter_time",
        "//core:stopwatch",
        "//datasets/loader/collate:collator",
        "//datasets/transforms/engine:runner",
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
        "//datasets:views",
        "//datasets/readers/fields",
        "//datasets/transforms:sample_fields",
        "//datasets/transforms:transform",
        "//kernels/normalize",
        "//tests/reference:image",
        "//tests/support:loading",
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
        "//datasets:views",
        "//datasets/readers:source",
        "//tests/support:loading",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "recipe",
    srcs = ["recipe.cc"],
    hdrs = ["recipe.h"],
    deps = [
        ":order",
        ":types",
        "//datasets/storage",
        "//datasets/transforms/engine:runner",
        "//datasets/transforms/engine:sample_plan",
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
