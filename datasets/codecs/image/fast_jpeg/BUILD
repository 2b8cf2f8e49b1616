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
    deps = [
        ":bits",
        ":entry_points",
        ":huffman",
    ],
)

headrace_simd_library(
    name = "pixel_rows",
    src = "pixel_rows.cc",
    hdrs = ["pixel_rows.h"],
    deps = [
        ":bits",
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
        ":entry_points",
        ":huffman",
        ":planes",
    ],
)

headrace_library(
    name = "bits",
    srcs = ["bits.cc"],
    hdrs = ["bits.h"],
    deps = [":huffman"],
)

headrace_library(
    name = "entry_points",
    srcs = ["entry_points.cc"],
    hdrs = ["entry_points.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        ":bits",
        "//core:digest",
        "//third_party:deflate",
    ],
)

headrace_library(
    name = "planes",
    srcs = ["planes.cc"],
    hdrs = ["planes.h"],
    visibility = ["//datasets/codecs/image:__pkg__"],
    deps = [
        ":pixel_rows",
        "//datasets/codecs:sample_view",
    ],
)

headrace_simd_library(
    name = "band_rows",
    src = "band_rows.cc",
    hdrs = ["band_rows.h"],
    deps = [":bits"],
)

headrace_library(
    name = "scans",
    srcs = ["scans.cc"],
    hdrs = ["scans.h"],
    visibility = ["//datasets/codecs/image:__pkg__"],
    deps = [
        ":band_rows",
        ":planes",
        "//datasets/codecs:byte_order",
    ],
)

headrace_library(
    name = "progressive",
    srcs = ["progressive.cc"],
    hdrs = ["progressive.h"],
    visibility = ["//datasets/codecs/image:__pkg__"],
    deps = [
        ":planes",
        ":scans",
    ],
)
