load("//devtools/build_defs:cc.bzl", "headrace_binary")
load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_binary(
    name = "train_softmax",
    srcs = ["train_softmax.cc"],
    deps = [
        "//datasets/loader",
        "//datasets/preview",
        "//datasets/readers:mnist",
        "//kernels/simd:target",
    ],
)

headrace_pytest(
    name = "train_softmax_test",
    data = [":train_softmax"] + glob(["fashion_mnist_excerpt/*"]),
)

headrace_binary(
    name = "extending",
    srcs = ["extending.cc"],
    deps = [
        "//core:operator",
        "//datasets:arrays",
        "//datasets/readers:source",
        "//datasets/readers/fields",
        "//datasets/storage:file",
        "//datasets/transforms:step",
        "//datasets/transforms:transform",
        "//kernels/cast",
        "//kernels/registry",
        "//tools/cli",
    ],
)

headrace_pytest(
    name = "extending_test",
    data = [":extending"],
)

headrace_binary(
    name = "serve",
    srcs = ["serve.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//datasets/codecs/npy",
        "//datasets/transforms:preprocess",
        "//datasets/transforms/presets:pretrained",
    ],
)

exports_files([
    "fine_tune.py",
    "train_cnn.py",
    "train_detection.py",
    "train_distributed.py",
    "train_segmentation.py",
])

filegroup(
    name = "sources",
    srcs = glob([
        "*.c",
        "*.cc",
        "fashion_mnist_excerpt/*",
    ]),
    visibility = ["//docs:__pkg__"],
)
