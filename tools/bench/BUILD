load("//tools/python:defs.bzl", "headrace_pytest")

headrace_pytest(
    name = "bench_test",
    srcs = glob(["**/*.py"]),
)
