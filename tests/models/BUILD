load("//devtools/build_defs:python.bzl", "headrace_pytest")

# These download pretrained models, so .ci/full runs them.
TAGS = [
    "local",
    "manual",
]

headrace_pytest(
    name = "fine_tune_test",
    size = "enormous",
    data = ["//tools/examples:fine_tune.py"],
    tags = TAGS,
)

headrace_pytest(
    name = "serving_test",
    size = "large",
    data = [
        "//tests/differential:processors.py",
        "//tests/differential:steps.py",
        "//tools/examples:serve",
    ],
    tags = TAGS,
)

test_suite(
    name = "all_tests",
    tags = ["manual"],
    tests = [
        ":fine_tune_test",
        ":serving_test",
    ],
)
