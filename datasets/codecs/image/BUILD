load("//devtools/build_defs:cc.bzl", "headrace_benchmark", "headrace_library", "headrace_test")

headrace_library(
    name = "png_writer",
    srcs = ["png_writer.cc"],
    hdrs = ["png_writer.h"],
    visibility = ["//datasets:from_codecs"],
    deps = [
        "//core:status",
        "//core:tensor",
        "//third_party:png",
    ],
)

headrace_library(
    name = "orientation",
    srcs = ["orientation.cc"],
    hdrs = ["orientation.h"],
    visibility = ["//datasets/sources:__pkg__"],
    deps = [
        "//datasets/codecs:byte_order",
        "//datasets/codecs:sample_view",
    ],
)

headrace_library(
    name = "external_decoder",
    srcs = ["external_decoder.cc"],
    hdrs = ["external_decoder.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:fork",
        "//core:registry",
        "//core:tensor",
        "//datasets/codecs:sample_view",
    ],
)

headrace_library(
    name = "decoders",
    srcs = [
        "bmp.cc",
        "decoder.cc",
        "external.cc",
        "gif.cc",
        "jpeg.cc",
        "jpeg_markers.cc",
        "png.cc",
        "png_chunks.cc",
        "pnm.cc",
        "tiff.cc",
        "tiff_file.cc",
        "webp.cc",
    ],
    hdrs = [
        "decoder.h",
        "jpeg_markers.h",
        "png_chunks.h",
        "sound_jpeg.h",
        "tiff_file.h",
    ],
    visibility = [
        "//datasets/sources:__pkg__",
        "//tests/fuzz:__pkg__",
        "//tools/python/bindings:__pkg__",
    ],
    deps = [
        ":external_decoder",
        ":orientation",
        "//datasets/codecs:byte_order",
        "//datasets/codecs:sample_view",
        "//datasets/codecs/image/fast_jpeg:baseline",
        "//datasets/codecs/image/fast_jpeg:progressive",
        "//datasets/codecs/image/fast_jpeg:scans",
        "//datasets/codecs/image/fast_png",
        "//datasets/storage:sniff",
        "//kernels/simd:target",
        "//kernels/transpose:copy",
        "//third_party:gif",
        "//third_party:jpeg",
        "//third_party:png",
        "//third_party:tiff",
        "//third_party:webp",
        "//third_party:webpdemux",
        "//third_party:zlib",
    ],
)

headrace_library(
    name = "image",
    srcs = ["image.cc"],
    hdrs = ["image.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":decoders",
        ":orientation",
        "//core:params",
        "//core:tensor",
        "//datasets/codecs:sample_view",
        "//kernels/color",
        "//kernels/transpose:copy",
    ],
)

headrace_test(
    name = "image_test",
    srcs = ["image_test.cc"],
    deps = [
        ":decoders",
        ":image",
        ":png_writer",
        "//core:random",
        "//datasets/codecs/image/fast_jpeg:entry_points",
        "//tests/support:archives",
        "//tests/support:files",
        "//tests/support:images",
        "//tests/support:simd_test",
        "//tests/support:tensors",
        "//third_party:webp",
        "//third_party:zlib",
    ],
)

headrace_test(
    name = "external_decoder_test",
    srcs = ["external_decoder_test.cc"],
    deps = [
        ":external_decoder",
        ":image",
        "//datasets/storage:file",
    ],
)

headrace_benchmark(
    name = "image_benchmark",
    srcs = ["image_benchmark.cc"],
    deps = [
        ":image",
        "//datasets/storage:file",
        "//tests/support:images",
    ],
)
