load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "limits_test",
    data = ["//tools/cli:headrace"],
)
