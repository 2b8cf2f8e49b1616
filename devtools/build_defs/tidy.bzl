"""Runs clang-tidy as build actions, so that only changed files are read again."""

load("@lint_tools//:prefix.bzl", "LINT_PREFIX")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":flags.bzl", "DEFINES", "LANGUAGE", "WARNINGS")

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target or target.label.workspace_name or "no-tidy" in ctx.rule.attr.tags:
        return []
    contexts = [target[CcInfo].compilation_context] + [
        dep[CcInfo].compilation_context
        for dep in getattr(ctx.rule.attr, "implementation_deps", [])
    ]
    flags = ctx.actions.args()

    # So Clang's own warnings cover every file, without a build of their own.
    flags.add_all(LANGUAGE + WARNINGS)

    # One Highway target is enough to read each line once.
    flags.add_all([d.replace("'", "") for d in DEFINES] + ["HWY_COMPILE_ONLY_STATIC"], format_each = "-D%s")
    for context in contexts:
        flags.add_all(context.defines, format_each = "-D%s")
        flags.add_all(context.includes, format_each = "-I%s")
        flags.add_all(context.quote_includes, before_each = "-iquote")
        flags.add_all(context.system_includes, before_each = "-isystem")

    # Without the precompiled headers, which would hide a missing include.
    headers = [h for c in contexts for h in c.headers.to_list() if h.owner.package != "devtools/precompiled"]

    stamps = []
    for source in getattr(ctx.rule.files, "srcs", []):
        if source.extension != "cc" or not source.is_source:
            continue
        stamp = ctx.actions.declare_file("{}.{}.tidy".format(target.label.name, source.basename))
        ctx.actions.run_shell(
            command = '"${@:2}" 2>"$1" || { cat "$1" >&2; exit 1; }',
            arguments = [stamp.path, LINT_PREFIX + "/bin/clang-tidy", "--quiet", source.path, "--", flags],
            inputs = [source, ctx.file._config] + headers,
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Tidying " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

clang_tidy = aspect(
    _clang_tidy_impl,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
)
