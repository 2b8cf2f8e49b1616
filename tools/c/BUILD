load("//devtools/build_defs:cc.bzl", "headrace_binary", "headrace_library", "headrace_test")

headrace_library(
    name = "c",
    srcs = ["headrace.cc"],
    hdrs = ["headrace.h"],
    deps = [
        "//core:threads",
        "//core:version",
        "//datasets/transforms:preprocess",
        "//datasets/transforms/presets:pretrained",
    ],
    alwayslink = True,
)

headrace_binary(
    name = "libheadrace.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-soname,libheadrace.so",
        # Its worker threads outlive a dlclose().
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    deps = [
        ":c",  # keep
    ],
)

headrace_test(
    name = "c_test",
    srcs = ["c_test.cc"],
    deps = [
        ":c",
        "//core:version",
        "//datasets/storage:file",
        "//datasets/transforms:preprocess",
        "//datasets/transforms/presets:pretrained",
        "//tests/support:files",
        "//tests/support:images",
    ],
)
