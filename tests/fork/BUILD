load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

headrace_library(
    name = "stepper",
    testonly = True,
    srcs = ["stepper.cc"],
    hdrs = ["stepper.h"],
    linkopts = ["-ldl"],
)

headrace_test(
    name = "fork_test",
    timeout = "long",
    srcs = ["fork_test.cc"],
    linkstatic = True,
    deps = [
        ":stepper",
        "//datasets/loader",
        "//datasets/readers:source",
        "//kernels/registry",
        "//tests/support:dataset_files",
        "//tests/support:files",
    ],
)
