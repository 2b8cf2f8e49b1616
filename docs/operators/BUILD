filegroup(
    name = "operators",
    srcs = glob([
        "*.md",
        "*.svg",
    ]),
    visibility = ["//tools/figures:__pkg__"],
)
