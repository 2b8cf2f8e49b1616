load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "released_test",
)
