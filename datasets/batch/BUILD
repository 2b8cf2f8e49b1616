load("//devtools/build_defs:cc.bzl", "headrace_library")

headrace_library(
    name = "field_builder",
    srcs = [
        "field_builder.cc",
        "stack_builder.cc",
        "staging_builder.cc",
        "text_builder.cc",
    ],
    hdrs = ["field_builder.h"],
    deps = [
        ":batch",
        "//core:try_parallel_for",
        "//datasets/transforms/canvas:sample",
        "//kernels/cast:elements",
        "//kernels/fused:fused_pass",
        "//kernels/simd:memory",
    ],
)

headrace_library(
    name = "collator",
    srcs = ["collator.cc"],
    hdrs = ["collator.h"],
    visibility = [
        "//datasets:from_batch",
        "//datasets/transforms:__pkg__",
    ],
    deps = [
        ":field_builder",
        ":model_inputs",
        ":runner",
        ":sample_plan",
    ],
)

headrace_library(
    name = "sample_fields",
    srcs = ["sample_fields.cc"],
    hdrs = ["sample_fields.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":runner",
        ":sample_plan",
        "//core:interrupt",
        "//datasets:dataset",
        "//kernels/simd:target",
    ],
)

headrace_library(
    name = "sample_plan",
    srcs = ["sample_plan.cc"],
    hdrs = ["sample_plan.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:digest",
        "//datasets:dataset",
        "//datasets/transforms/canvas:emitter",
        "//datasets/transforms/canvas:sample",
        "//datasets/transforms/canvas:step_list",
    ],
)

headrace_library(
    name = "runner",
    srcs = ["runner.cc"],
    hdrs = ["runner.h"],
    visibility = [
        "//datasets:from_batch",
        "//datasets/transforms:__pkg__",
    ],
    deps = [
        ":sample_plan",
        "//core:stopwatch",
        "//datasets:dataset",
        "//datasets/transforms/canvas",
        "//datasets/transforms/canvas:emitter",
        "//datasets/transforms/canvas:sample",
    ],
)

headrace_library(
    name = "batch",
    srcs = ["batch.cc"],
    hdrs = ["batch.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:tensor",
        "//datasets:dataset",
    ],
)

headrace_library(
    name = "model_inputs",
    srcs = ["model_inputs.cc"],
    hdrs = ["model_inputs.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:tensor",
        "//datasets/transforms/canvas:emitter",
    ],
)
