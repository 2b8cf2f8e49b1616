load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "bench_test",
    srcs = glob(["**/*.py"]),
)
