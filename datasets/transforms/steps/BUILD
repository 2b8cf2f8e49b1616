load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "steps",
    srcs = [
        "blur.cc",
        "color.cc",
        "erase.cc",
        "geometry.cc",
        "input.cc",
        "mix.cc",
        "objects.cc",
        "policies.cc",
        "random_box.cc",
        "resize.cc",
        "stretch.cc",
        "timm_policy.cc",
        "tone.cc",
        "value.cc",
        "warp.cc",
        "warp_matrix.cc",
    ],
    hdrs = [
        "families.h",
        "geometry.h",
        "plain.h",
        "random_box.h",
        "warp_matrix.h",
    ],
    visibility = ["//datasets/transforms:__pkg__"],
    deps = [
        "//core:buffer_pool",
        "//core:status",
        "//datasets/transforms:step",
        "//kernels/blur",
        "//kernels/cast",
        "//kernels/cast:elements",
        "//kernels/color",
        "//kernels/color:mix",
        "//kernels/color:noise",
        "//kernels/color:stretch",
        "//kernels/color:tone",
        "//kernels/percentile",
        "//kernels/warp",
    ],
)

headrace_test(
    name = "photo_steps_test",
    srcs = ["photo_steps_test.cc"],
    deps = [
        "//datasets/transforms:transform",
        "//kernels/resize",
        "//tests/support:tensors",
    ],
)
