load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "quick_test",
    srcs = [
        "quick_test.py",
        "runs.py",
    ],
)

# Starts some thirty processes, so .ci/full runs it.
headrace_pytest(
    name = "processes_test",
    size = "large",
    srcs = [
        "processes_test.py",
        "runs.py",
    ],
    tags = ["manual"],
)
