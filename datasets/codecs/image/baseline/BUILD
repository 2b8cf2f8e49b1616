load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_simd_library")

headrace_library(
    name = "huffman",
    srcs = ["huffman.cc"],
    hdrs = ["huffman.h"],
)

headrace_simd_library(
    name = "entropy_rows",
    src = "entropy_rows.cc",
    hdrs = ["entropy_rows.h"],
    deps = [":huffman"],
)

headrace_simd_library(
    name = "pixel_rows",
    src = "pixel_rows.cc",
    hdrs = ["pixel_rows.h"],
    deps = [
        ":entropy_rows",
        "//kernels/simd:blocks",
    ],
)

headrace_library(
    name = "baseline",
    srcs = ["baseline.cc"],
    hdrs = ["baseline.h"],
    visibility = ["//datasets/codecs/image:__pkg__"],
    deps = [
        ":entropy_rows",
        ":huffman",
        ":pixel_rows",
        "//datasets:dataset",
    ],
)
