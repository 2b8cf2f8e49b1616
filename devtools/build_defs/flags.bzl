"""Compiler flags, in one place."""

bool_flag = rule(lambda _ctx: [], build_setting = config.bool(flag = True))

# Three x86 targets cover every CPU: SSE2, AVX2 and AVX3. Another must earn its
# build time and size with a benchmark.
_DISABLED_TARGETS = [
    "HWY_SSSE3",
    "HWY_SSE4",
    "HWY_AVX3_DL",
    "HWY_AVX3_ZEN4",
    "HWY_AVX3_SPR",
    "HWY_AVX10_2",
    "HWY_NEON_BF16",
    "HWY_SVE",
    "HWY_SVE_256",
    "HWY_SVE2_128",
]

# NDEBUG must match the prebuilt Abseil, so invariants use ABSL_CHECK.
DEFINES = ["NDEBUG", "HWY_DISABLED_TARGETS='({})'".format("|".join(_DISABLED_TARGETS))]

# These follow a consumer's own flags, so -ffast-math cannot change our bits.
LANGUAGE = ["-std=c++20", "-fno-fast-math", "-ffp-contract=off", "-fno-math-errno"]

WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wno-dangling-else",  # Abseil's status macros are safe under a bare `if`.
    "-Wno-missing-field-initializers",
    "-Wno-psabi",
]

COPTS = LANGUAGE + WARNINGS + [
    # Otherwise GCC inlines no exported function in position-independent code.
    "-fno-semantic-interposition",
] + select({
    Label("//devtools/build_defs:warnings_are_errors"): ["-Werror"],
    "//conditions:default": [],
}) + select({
    # Bazel's default mode, in which a consumer's kernels would be many times slower.
    Label("//devtools/build_defs:fastbuild"): ["-O2"],
    "//conditions:default": [],
})

# A test's own code is not optimised, so that it builds quickly.
TEST_COPTS = ["-O0", "-U_FORTIFY_SOURCE"]
