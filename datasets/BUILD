load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_test")

# The layers of datasets/. Each group is one layer and those that may build on it.
package_group(
    name = "from_storage",
    includes = [":from_download"],
    packages = ["//datasets/storage/..."],
)

package_group(
    name = "from_download",
    includes = [":from_codecs"],
    packages = ["//datasets/download/..."],
)

package_group(
    name = "from_codecs",
    includes = [":from_dataset"],
    packages = ["//datasets/codecs/..."],
)

package_group(
    name = "from_dataset",
    includes = [":from_sources"],
    packages = ["//datasets"],
)

package_group(
    name = "from_sources",
    includes = [":from_readers"],
    packages = ["//datasets/sources/..."],
)

package_group(
    name = "from_readers",
    includes = [":from_transforms"],
    packages = ["//datasets/readers/..."],
)

package_group(
    name = "from_transforms",
    includes = [":from_batch"],
    packages = ["//datasets/transforms/..."],
)

package_group(
    name = "from_batch",
    includes = [":from_loader"],
    packages = ["//datasets/batch/..."],
)

package_group(
    name = "from_loader",
    includes = [":from_preview"],
    packages = ["//datasets/loader/..."],
)

package_group(
    name = "from_preview",
    includes = ["//:from_tools"],
    packages = ["//datasets/preview/..."],
)

headrace_library(
    name = "dataset",
    srcs = [
        "dataset.cc",
        "field.cc",
        "slot.cc",
    ],
    hdrs = [
        "dataset.h",
        "field.h",
        "slot.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:digest",
        "//core:dtype",
        "//core:params",
        "//core:status",
        "//core:tensor",
        "//datasets/codecs:sample_view",
    ],
)

headrace_library(
    name = "arrays",
    srcs = ["arrays.cc"],
    hdrs = ["arrays.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dataset",
        ":labels",
        ":stacked_rows",
        "//core:tensor",
    ],
)

headrace_library(
    name = "labels",
    srcs = ["labels.cc"],
    hdrs = ["labels.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dataset",
        "//core:interrupt",
        "//core:tensor",
    ],
)

headrace_library(
    name = "subsets",
    srcs = ["subsets.cc"],
    hdrs = ["subsets.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dataset",
        ":labels",
        "//core:digest",
        "//core:params",
        "//core:random",
    ],
)

headrace_test(
    name = "subsets_test",
    srcs = ["subsets_test.cc"],
    deps = [
        ":arrays",
        ":labels",
        ":subsets",
        "//datasets/transforms:transform",
        "//tests/support:pairs",
        "//tests/support:tensors",
    ],
)

headrace_library(
    name = "reader",
    hdrs = ["reader.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dataset",
        "//core:params",
    ],
)

headrace_library(
    name = "stacked_rows",
    hdrs = ["stacked_rows.h"],
    visibility = ["//datasets:from_dataset"],
    deps = [
        "//core:tensor",
        "//datasets/codecs:sample_view",
    ],
)
