load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "quick_test",
    srcs = [
        "data_loader_test.py",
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
    data = ["data_loader_test.py"],
    tags = ["manual"],
)
