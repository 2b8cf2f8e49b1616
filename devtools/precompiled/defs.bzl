"""Compiles the standard library's and Abseil's headers once, not once for each file.

Only this workspace uses it. The Bazel consumers of .ci/full build without it, and so
find a missing include that it would hide.
"""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def _precompiled_header_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    is_clang = toolchain.compiler == "clang"
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    ctx.actions.write(header, "".join(["#include <{}>\n".format(h) for h in ctx.attr.headers]))

    # For `-include NAME.h`, each compiler first looks for this file.
    compiled = ctx.actions.declare_file(header.basename + (".pch" if is_clang else ".gch"))
    context = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]).compilation_context
    flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ctx.attr.copts + ["-xc++-header"]
    if is_clang:
        flags += ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"]

        # As layering_check does for the files that use it.
        flags += ["-Xclang", "-fno-cxx-modules", "-fmodules-strict-decluse"]
    command = dict(
        action_name = "c++-compile",
        feature_configuration = cc_common.configure_features(
            ctx = ctx,
            cc_toolchain = toolchain,
            unsupported_features = ["layering_check", "module_maps"],
        ),
    )
    variables = cc_common.create_compile_variables(
        cc_toolchain = toolchain,
        feature_configuration = command["feature_configuration"],
        output_file = compiled.path,
        preprocessor_defines = depset([d.replace("'", "") for d in ctx.attr.defines]),
        source_file = header.path,
        system_include_directories = context.system_includes,
        use_pic = True,
        user_compile_flags = flags,
    )
    ctx.actions.run(
        executable = cc_common.get_tool_for_action(**command),
        arguments = cc_common.get_memory_inefficient_command_line(variables = variables, **command),
        # Clang records paths from PWD, which must name no one sandbox.
        env = {"PWD": "/proc/self/cwd"},
        inputs = depset([header], transitive = [context.headers, toolchain.all_files]),
        outputs = [compiled],
        mnemonic = "Precompile",
        use_default_shell_env = True,
    )
    return [CcInfo(compilation_context = cc_common.create_compilation_context(headers = depset([header, compiled])))]

precompiled_header = rule(
    _precompiled_header_impl,
    doc = "NAME.h, which includes `headers`, and its compiled form. A user needs the same flags.",
    attrs = {
        "copts": attr.string_list(),
        "defines": attr.string_list(),
        "deps": attr.label_list(providers = [CcInfo]),
        "headers": attr.string_list(),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
