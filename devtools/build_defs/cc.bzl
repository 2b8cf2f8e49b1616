"""The C++ rules, with headrace's flags, include prefix and Abseil."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("//third_party:abseil.bzl", "ABSEIL")
load(":flags.bzl", "COPTS", "DEFINES", "TEST_COPTS")

def _if_precompiled(items):
    return select({Label("//devtools/build_defs:headers_are_precompiled"): items, "//conditions:default": []})

def _common(kwargs, copts = [], deps = [], precompiled = "library"):
    copts = COPTS + copts + kwargs.get("copts", [])
    deps = kwargs.get("deps", []) + deps + ABSEIL

    # A precompiled header serves only the flags that it was made with.
    if "copts" not in kwargs:
        copts += _if_precompiled(["-include", "$(BINDIR)/devtools/precompiled/{}.h".format(precompiled), "-Winvalid-pch"])
        deps += _if_precompiled([Label("//devtools/precompiled:" + precompiled)])
    return kwargs | dict(copts = copts, deps = deps, local_defines = DEFINES + kwargs.get("local_defines", []))

def headrace_library(name, **kwargs):
    """A library whose headers are included as "headrace/PACKAGE/FILE"."""
    cc_library(name = name, include_prefix = "headrace/" + native.package_name(), **_common(kwargs))

def headrace_simd_library(name, src, hdrs, **kwargs):
    """Row loops, compiled once per Highway target: `src` includes itself."""
    cc_library(
        name = name + "_source",
        textual_hdrs = [src],
        visibility = ["//visibility:private"],
    )
    kwargs["deps"] = kwargs.get("deps", []) + [
        name + "_source",
        Label("//kernels/simd:dispatch"),
        Label("//third_party:hwy"),
    ]
    headrace_library(name = name, srcs = [src], hdrs = hdrs, **kwargs)

def headrace_binary(name, **kwargs):
    cc_binary(name = name, **_common(kwargs))

def headrace_test(name, size = "medium", **kwargs):
    """A GoogleTest program."""
    deps = [Label("//tests/support:main"), Label("//tests/support:status_matchers"), Label("//third_party:gtest")]
    cc_test(name = name, size = size, **_common(kwargs, copts = TEST_COPTS, deps = deps, precompiled = "test"))

def headrace_benchmark(name, **kwargs):
    """A Google Benchmark program."""
    deps = [Label("//third_party:benchmark"), Label("//third_party:benchmark_main")]
    cc_binary(name = name, testonly = True, **_common(kwargs, deps = deps))
