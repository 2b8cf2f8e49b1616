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
        ":entry_points",
        ":huffman",
        ":planes",
        ":unit_reader",
    ],
)

headrace_library(
    name = "bits",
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
        ":scan_data",
        ":scans",
    ],
)

headrace_library(
    name = "scan_data",
    srcs = ["scan_data.cc"],
    hdrs = ["scan_data.h"],
    deps = [
        ":bits",
        ":stuffing_rows",
    ],
)

headrace_simd_library(
    name = "stuffing_rows",
    src = "stuffing_rows.cc",
    hdrs = ["stuffing_rows.h"],
)

headrace_library(
    name = "unit_reader",
    srcs = ["unit_reader.cc"],
    hdrs = ["unit_reader.h"],
    deps = [
        ":entropy_rows",
        ":entry_points",
        ":scan_data",
        "//core:threads",
    ],
)
