load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "training_test",
    size = "large",
    data = [
        "//tools/examples:train_cnn.py",
        "//tools/examples:train_distributed.py",
    ],
    tags = ["block-network"],  # The ranks meet on loopback.
)
