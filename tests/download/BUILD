load("//tools/python:defs.bzl", "headrace_pytest")

headrace_pytest(
    name = "download_test",
    data = ["//tools/cli:headrace"],
)
