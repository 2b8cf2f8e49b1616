"""Turns a fuzz target into a libFuzzer program and a quick test."""

load("//devtools/build_defs:cc.bzl", "headrace_binary", "headrace_test")

def headrace_fuzz(name):
    """Makes NAME_fuzzer, which needs --config=fuzz, and NAME_test, from the library NAME.

    Args:
      name: The library that defines fuzz_target.h. The test replays findings/NAME/*.
    """
    headrace_binary(
        name = name + "_fuzzer",
        testonly = True,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [name, ":libfuzzer_main"],
    )
    findings = native.glob(["findings/{}/*".format(name)], allow_empty = True)
    headrace_test(
        name = name + "_test",
        data = findings,
        env = {"HEADRACE_FINDINGS": "{}/findings/{}".format(native.package_name(), name)} if findings else {},
        deps = [name, ":replay"],
    )
