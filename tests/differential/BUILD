load("//tools/python:defs.bzl", "headrace_pytest")

headrace_pytest(name = "operators_test")
