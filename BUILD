exports_files([
    "CHANGELOG.md",
    "LICENSE",
    "README.md",
])

filegroup(
    name = "setup",
    srcs = [
        "dev",
        "//devtools/shell:scripts",
        "//third_party:pins",
    ],
    visibility = ["//devtools/shell:__pkg__"],
)

# These are projects of their own, so they are in no package.
filegroup(
    name = "consumer_sources",
    srcs = glob(["tests/consumer/**"]),
    visibility = ["//docs:__pkg__"],
)

# The layers. A target is private, public API, or open to one of these groups:
# its own layer and those that build on it.
package_group(
    name = "from_core",
    includes = [":from_kernels"],
    packages = ["//core/..."],
)

package_group(
    name = "from_kernels",
    includes = [":from_datasets"],
    packages = ["//kernels/..."],
)

package_group(
    name = "from_datasets",
    includes = [":from_tools"],
    packages = ["//datasets/..."],
)

package_group(
    name = "from_tools",
    packages = [
        "//devtools/...",
        "//docs/...",
        "//tests/...",
        "//tools/...",
    ],
)
