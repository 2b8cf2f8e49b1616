load("//devtools/build_defs:cc.bzl", "headrace_binary", "headrace_library", "headrace_test")

headrace_library(
    name = "digests",
    testonly = True,
    srcs = ["digests.cc"],
    hdrs = ["digests.h"],
    deps = [
        "//core:digest",
        "//core:random",
        "//datasets/codecs/image",
        "//datasets/codecs/image:png_writer",
        "//datasets/loader",
        "//datasets/readers/fields",
        "//kernels/blur",
        "//kernels/cast",
        "//kernels/color",
        "//kernels/color:mix",
        "//kernels/color:stretch",
        "//kernels/color:tone",
        "//kernels/crop",
        "//kernels/normalize",
        "//kernels/pad",
        "//kernels/percentile",
        "//kernels/resize",
        "//kernels/scan",
        "//kernels/transpose",
        "//kernels/warp",
        "//tests/support:images",
    ],
)

headrace_binary(
    name = "print_digests",
    testonly = True,
    srcs = ["print_digests.cc"],
    deps = [":digests"],
)

headrace_test(
    name = "digests_test",
    srcs = ["digests_test.cc"],
    data = ["digests.txt"],
    deps = [
        ":digests",
        "//tests/support:files",
        "//tests/support:simd_test",
    ],
)
