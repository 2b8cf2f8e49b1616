load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "step",
    hdrs = ["step.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:params",
        "//core:random",
        "//datasets/transforms/canvas",
        "//datasets/transforms/canvas:step_list",
    ],
)

headrace_library(
    name = "transform",
    srcs = [
        "emitting_steps.cc",
        "nested_steps.cc",
        "nested_steps.h",
        "step_registry.cc",
        "tile_grids.cc",
        "tile_grids.h",
        "transform.cc",
    ],
    hdrs = ["transform.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":step",
        ":steps",
        "//core:digest",
        "//core:fork",
        "//core:params",
        "//core:registry",
        "//core:status",
        "//core:tensor",
        "//core:threads",
        "//core:value_parser",
        "//datasets/batch:runner",
        "//datasets/batch:sample_plan",
        "//datasets/transforms/canvas:emitter",
        "//datasets/transforms/canvas:step_list",
        "//kernels/simd:target",
    ],
)

headrace_test(
    name = "transform_test",
    srcs = ["transform_test.cc"],
    deps = [
        ":transform",
        "//datasets:arrays",
        "//kernels/cast",
        "//tests/reference:image",
        "//tests/support:pairs",
        "//tests/support:simd_test",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "preprocess",
    srcs = [
        "image_inputs.cc",
        "image_inputs.h",
        "preprocess.cc",
        "process.cc",
    ],
    hdrs = [
        "preprocess.h",
        "process.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":transform",
        "//core:fork",
        "//core:try_parallel_for",
        "//datasets:dataset",
        "//datasets/batch:collator",
        "//datasets/batch:model_inputs",
        "//datasets/batch:runner",
        "//datasets/codecs/image",
        "//datasets/storage",
        "//datasets/storage:url",
        "//kernels/simd:target",
    ],
)

exports_files(
    ["nested_steps.cc"],
    visibility = ["//docs:__pkg__"],
)

headrace_library(
    name = "steps",
    srcs = [
        "steps/blur.cc",
        "steps/color.cc",
        "steps/erase.cc",
        "steps/fit.cc",
        "steps/fit_rules.cc",
        "steps/geometry.cc",
        "steps/input.cc",
        "steps/mix.cc",
        "steps/objects.cc",
        "steps/policies.cc",
        "steps/random_box.cc",
        "steps/resize.cc",
        "steps/stretch.cc",
        "steps/timm_policy.cc",
        "steps/tone.cc",
        "steps/value.cc",
        "steps/warp.cc",
        "steps/warp_matrix.cc",
    ],
    hdrs = [
        "steps/families.h",
        "steps/filter.h",
        "steps/fit_rules.h",
        "steps/geometry.h",
        "steps/plain.h",
        "steps/random_box.h",
        "steps/warp_matrix.h",
    ],
    deps = [
        ":step",
        "//core:buffer_pool",
        "//core:params",
        "//core:status",
        "//datasets/transforms/canvas:annotations",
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
    srcs = ["steps/photo_steps_test.cc"],
    deps = [
        ":transform",
        "//kernels/resize",
        "//tests/support:pairs",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "replay",
    srcs = ["replay.cc"],
    hdrs = ["replay.h"],
    visibility = ["//:from_datasets"],
    deps = [
        ":steps",
        "//core:fork",
        "//core:status",
        "//core:tensor",
        "//core:threads",
        "//core:value",
        "//datasets/batch:runner",
        "//datasets/codecs/image",
        "//kernels/color:byte_table",
        "//kernels/simd:target",
    ],
)

headrace_test(
    name = "replay_test",
    srcs = ["replay_test.cc"],
    deps = [
        ":preprocess",
        ":replay",
        "//tests/support:images",
        "//tests/support:tensors",
    ],
)

headrace_test(
    name = "large_images_test",
    srcs = ["large_images_test.cc"],
    deps = [
        ":preprocess",
        "//core:arena",
        "//core:threads",
        "//tests/support:images",
        "//tests/support:tensors",
    ],
)
