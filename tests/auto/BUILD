load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(name = "sequences_test")

# These import headrace.auto, which lasts for the whole process.
headrace_pytest(
    name = "hooks_test",
    srcs = [
        "images_test.py",
        "shared_memory_test.py",
        "torchvision_test.py",
        "transformers_test.py",
    ],
)

headrace_pytest(name = "launcher_test")
