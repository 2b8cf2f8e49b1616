load("//tools/build_defs:cc.bzl", "headrace_library", "headrace_simd_library")

headrace_library(
    name = "crop",
    srcs = ["crop.cc"],
    hdrs = ["crop.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":crop_rows",
        "//core:dtype",
    ],
)

headrace_simd_library(
    name = "crop_rows",
    src = "crop_rows.cc",
    hdrs = ["crop_rows.h"],
)
