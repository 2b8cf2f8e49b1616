load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "released_test",
)

headrace_pytest(
    name = "pickles_test",
    srcs = [
        "pickled.py",
        "pickles_test.py",
    ],
    data = ["pickles.json"],
)
