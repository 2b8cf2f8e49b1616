load("//devtools/build_defs:cc.bzl", "headrace_library")
load(":operator_list.bzl", "operator_list")

operator_list(
    name = "built_in",
    packages = {
        "cast": ["Cast"],
        "normalize": ["Normalize"],
        "pad": ["Pad"],
        "percentile": [
            "Median",
            "NanMedian",
            "NanPercentile",
            "NanQuantile",
            "Percentile",
            "Quantile",
        ],
        "reshape": [
            "Flatten",
            "Reshape",
            "Squeeze",
            "Unsqueeze",
        ],
        "resize": ["Resize"],
        "transpose": ["Transpose"],
    },
)

headrace_library(
    name = "registry",
    srcs = ["registry.cc"],
    hdrs = ["registry.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":built_in",
        "//core:fork",
        "//core:operator",
        "//core:registry",
    ],
)
