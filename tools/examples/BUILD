load("//tools/build_defs:cc.bzl", "headrace_binary")
load("//tools/python:defs.bzl", "headrace_pytest")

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

exports_files([
    "train_cnn.py",
    "train_distributed.py",
])

filegroup(
    name = "sources",
    srcs = glob([
        "*.cc",
        "fashion_mnist_excerpt/*",
    ]),
    visibility = ["//docs:__pkg__"],
)
