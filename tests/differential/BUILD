load("//devtools/build_defs:python.bzl", "headrace_pytest")

[headrace_pytest(
    name = name,
    srcs = [
        "cases.py",
        name + ".py",
    ],
) for name in [
    "operators_test",
    "percentile_test",
]]

headrace_pytest(
    name = "pretrained_test",
    srcs = [
        "pretrained_test.py",
        "processors.py",
        "steps.py",
    ],
)

headrace_pytest(
    name = "families_test",
    size = "large",
    data = ["//docs:serving.md"],
)

exports_files([
    "processors.py",
    "steps.py",
])

[headrace_pytest(
    name = name,
    srcs = [
        "steps.py",
        name + ".py",
    ],
    data = ["//docs:recipes.md"] if name == "translation_test" else [],
) for name in [
    "arithmetic_test",
    "deep_test",
    "fields_test",
    "pillow_test",
    "recipes_test",
    "torchvision_test",
    "translation_test",
]]

headrace_pytest(name = "coco_test")

headrace_pytest(name = "formats_test")
