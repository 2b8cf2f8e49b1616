load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "training_test",
    size = "large",
    data = [
        "//tools/examples:train_cnn.py",
        "//tools/examples:train_detection.py",
        "//tools/examples:train_distributed.py",
        "//tools/examples:train_segmentation.py",
    ],
    tags = ["block-network"],  # The ranks meet on loopback.
)
