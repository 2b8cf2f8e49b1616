load("//devtools/build_defs:python.bzl", "python_site")
load("//third_party/python:abi.bzl", "MODULE_SUFFIX")

python_site(
    name = "site",
    srcs = glob(
        ["headrace/**"],
        exclude = ["**/__pycache__/**"],
    ),
    module = "//tools/python/bindings:_core.so",
    module_path = "headrace/_core" + MODULE_SUFFIX,
    visibility = ["//:from_core"],
)
