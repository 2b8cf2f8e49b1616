load("@rules_cc//cc:cc_binary.bzl", "cc_binary")

cc_binary(
    name = "pad_only",
    srcs = ["pad_only.cc"],
    deps = ["@headrace//kernels/pad"],
)

cc_binary(
    name = "operators",
    srcs = ["operators.cc"],
    deps = [
        "@headrace//kernels/pad",
        "@headrace//kernels/percentile",
    ],
)

cc_binary(
    name = "loading",
    srcs = ["loading.cc"],
    deps = [
        "@headrace//datasets/loader",
        "@headrace//datasets/readers:mnist",
        "@headrace//datasets/transforms:step",
        "@headrace//datasets/transforms:transform",
    ],
)

cc_binary(
    name = "photos",
    srcs = ["photos.cc"],
    deps = [
        "@headrace//datasets/loader",
        "@headrace//datasets/readers/photos",
    ],
)
