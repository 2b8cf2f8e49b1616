load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "storage_test",
    srcs = [
        "http_test.py",
        "profiles_test.py",
        "s3_test.py",
        "servers.py",
        "storage_test.py",
    ],
)
