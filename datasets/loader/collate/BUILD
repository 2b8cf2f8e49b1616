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
        "//datasets/loader:types",
        "//datasets/transforms/engine:runner",
        "//kernels/cast:elements",
        "//kernels/fused:fused_pass",
        "//kernels/simd:memory",
    ],
)

headrace_library(
    name = "collator",
    srcs = ["collator.cc"],
    hdrs = ["collator.h"],
    visibility = ["//datasets/loader:__pkg__"],
    deps = [":field_builder"],
)
