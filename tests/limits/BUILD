load("//tools/python:defs.bzl", "headrace_pytest")

headrace_pytest(
    name = "limits_test",
    data = ["//tools/cli:headrace"],
)
