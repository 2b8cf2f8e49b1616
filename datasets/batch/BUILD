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
    visibility = ["//:from_datasets"],
    deps = [
        ":batch",
        ":runner",
        "//datasets/loader:types",
        "//kernels/cast:elements",
        "//kernels/fused:fused_pass",
        "//kernels/simd:memory",
    ],
)

headrace_library(
    name = "collator",
    srcs = ["collator.cc"],
    hdrs = ["collator.h"],
    visibility = ["//:from_datasets"],
    deps = [":field_builder"],
)

headrace_library(
    name = "sample_fields",
    srcs = ["sample_fields.cc"],
    hdrs = ["sample_fields.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":runner",
        "//core:interrupt",
        "//core:threads",
        "//datasets/transforms:transform",
        "//kernels/simd:target",
    ],
)

headrace_library(
    name = "sample_plan",
    srcs = ["sample_plan.cc"],
    hdrs = ["sample_plan.h"],
    visibility = ["//:from_datasets"],
    deps = [
        "//core:digest",
        "//datasets/transforms:transform",
    ],
)

headrace_library(
    name = "runner",
    srcs = ["runner.cc"],
    hdrs = ["runner.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":sample_plan",
        "//core:stopwatch",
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
