load("//devtools/build_defs:python.bzl", "headrace_pytest")

filegroup(
    name = "scripts",
    srcs = glob(["*.sh"]),
    visibility = ["//:__pkg__"],
)

headrace_pytest(
    name = "setup_test",
    data = ["//:setup"],
)
