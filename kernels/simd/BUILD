load("//devtools/build_defs:cc.bzl", "headrace_library", "headrace_simd_library")

headrace_library(
    name = "target",
    srcs = ["target.cc"],
    hdrs = ["target.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:fork",
        "//core:status",
        "//third_party:hwy",
    ],
)

headrace_library(
    name = "dispatch",
    hdrs = ["dispatch.h"],
    visibility = ["//:from_kernels"],
    deps = [":target"],
)

headrace_library(
    name = "unaligned",
    hdrs = ["unaligned-inl.h"],
    visibility = ["//:from_kernels"],
    deps = ["//third_party:hwy"],
)

headrace_library(
    name = "blocks",
    hdrs = ["blocks-inl.h"],
    visibility = ["//:from_kernels"],
    deps = ["//third_party:hwy"],
)

headrace_simd_library(
    name = "memory",
    src = "memory.cc",
    hdrs = [
        "memory.h",
        "memory-inl.h",
    ],
    visibility = ["//:from_kernels"],
    deps = [":unaligned"],
)

headrace_library(
    name = "loops",
    hdrs = ["loops-inl.h"],
    visibility = ["//:from_kernels"],
    deps = ["//third_party:hwy"],
)
