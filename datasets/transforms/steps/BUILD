load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "steps",
    srcs = [
        "color.cc",
        "erase.cc",
        "geometry.cc",
        "mix.cc",
        "objects.cc",
        "random_box.cc",
        "resize.cc",
        "value.cc",
    ],
    hdrs = [
        "families.h",
        "geometry.h",
        "random_box.h",
    ],
    visibility = ["//datasets/transforms:__pkg__"],
    deps = [
        "//core:buffer_pool",
        "//datasets/transforms:step",
        "//kernels/cast",
        "//kernels/cast:elements",
        "//kernels/color",
        "//kernels/color:mix",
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
