load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_simd_library")

headrace_simd_library(
    name = "png_rows",
    src = "png_rows.cc",
    hdrs = ["png_rows.h"],
    deps = ["//kernels/simd:loops"],
)

headrace_library(
    name = "fast_png",
    srcs = ["fast_png.cc"],
    hdrs = ["fast_png.h"],
    visibility = ["//datasets/codecs/image:__pkg__"],
    deps = [
        ":png_rows",
        "//datasets/codecs:byte_order",
        "//datasets/codecs:sample_view",
        "//third_party:deflate",
    ],
)
