load("//devtools/build_defs:flags.bzl", "COPTS", "DEFINES", "TEST_COPTS")
load("//third_party:abseil.bzl", "ABSEIL")
load(":defs.bzl", "precompiled_header")

# What most files include. None is headrace's own, so no edit rebuilds these.
COMMON = [
    "algorithm",
    "array",
    "atomic",
    "bit",
    "chrono",
    "cmath",
    "complex",
    "cstddef",
    "cstdint",
    "cstdlib",
    "cstring",
    "filesystem",
    "functional",
    "limits",
    "map",
    "memory",
    "mutex",
    "numeric",
    "optional",
    "set",
    "string",
    "string_view",
    "thread",
    "type_traits",
    "unordered_map",
    "utility",
    "variant",
    "vector",
    "absl/container/inlined_vector.h",
    "absl/functional/function_ref.h",
    "absl/log/absl_check.h",
    "absl/status/status.h",
    "absl/status/status_macros.h",
    "absl/status/statusor.h",
    "absl/strings/ascii.h",
    "absl/strings/match.h",
    "absl/strings/str_cat.h",
    "absl/strings/str_format.h",
    "absl/strings/str_join.h",
    "absl/types/span.h",
]

precompiled_header(
    name = "library",
    copts = COPTS,
    defines = DEFINES,
    headers = COMMON,
    visibility = ["//:from_core"],
    deps = ABSEIL,
)

precompiled_header(
    name = "test",
    testonly = True,
    copts = COPTS + TEST_COPTS,
    defines = DEFINES,
    headers = COMMON + ["gmock/gmock.h"],
    visibility = ["//:from_core"],
    deps = ABSEIL + ["//third_party:gtest"],
)
