load("//third_party/python:abi.bzl", "MODULE_SUFFIX")
load(":defs.bzl", "python_site")

exports_files(["stubs.py"])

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
