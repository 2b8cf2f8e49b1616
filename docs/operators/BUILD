filegroup(
    name = "operators",
    srcs = glob([
        "*.md",
        "*.svg",
    ]),
    visibility = ["//:from_tools"],
)
