load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "examples_test",
    data = glob([
        "*.md",
        "*.png",
        "*.svg",
    ]) + [
        "//:CHANGELOG.md",
        "//:README.md",
        "//:consumer_sources",
        "//datasets/transforms:nested_steps.cc",
        "//docs/operators",
        "//tools/cli:headrace",
        "//tools/examples:sources",
    ],
)

exports_files([
    "recipes.md",
    "serving.md",
])
