"""Rules that lay out the Python package, and test it with pytest."""

def _python_site_impl(ctx):
    files = {f.short_path.removeprefix(ctx.label.package + "/"): f for f in ctx.files.srcs}
    files[ctx.attr.module_path] = ctx.file.module
    links = []
    for path, file in files.items():
        links.append(ctx.actions.declare_file(ctx.label.name + "/" + path))
        ctx.actions.symlink(output = links[-1], target_file = file)
    return [DefaultInfo(files = depset(links), runfiles = ctx.runfiles(links))]

python_site = rule(
    _python_site_impl,
    doc = "A folder for PYTHONPATH, named after the target.",
    attrs = {
        "module": attr.label(allow_single_file = True),
        "module_path": attr.string(doc = "Where the extension module goes."),
        "srcs": attr.label_list(allow_files = True),
    },
)

_RUNNER = """#!/usr/bin/env bash
python=${{HEADRACE_PEERS_PREFIX:-}}/bin/python
[[ -n ${{HEADRACE_PEERS_PREFIX:-}} && -x $python ]] || {{ echo "No peers prefix: use ./dev test." >&2; exit 1; }}
export PYTHONPATH=$PWD/tools/python/site:$PWD PYTHONDONTWRITEBYTECODE=1 PYTHONNOUSERSITE=1
export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 OPENBLAS_NUM_THREADS=1
[[ -n ${{HF_HOME:-}} ]] || export HF_HUB_OFFLINE=1
exec "$python" -m pytest -q -ra -p no:cacheprovider -p tests.support.conftest --noconftest \\
  --import-mode=importlib --rootdir=. --basetemp="$TEST_TMPDIR/pytest" \\
  --junitxml="$XML_OUTPUT_FILE" -k "${{TESTBRIDGE_TEST_ONLY:-}}" {tests} "$@"
"""

def _pytest_test_impl(ctx):
    runner = ctx.actions.declare_file(ctx.label.name + ".sh")
    tests = [f.short_path for f in ctx.files.srcs if f.basename.endswith("_test.py")]
    ctx.actions.write(runner, _RUNNER.format(tests = " ".join(tests)), is_executable = True)
    runfiles = ctx.runfiles(ctx.files.srcs + ctx.files.data + ctx.files._always)
    return [DefaultInfo(
        executable = runner,
        runfiles = runfiles.merge_all([target.default_runfiles for target in ctx.attr.data]),
    )]

_pytest_test = rule(
    _pytest_test_impl,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "srcs": attr.label_list(allow_files = [".py"]),
        "_always": attr.label_list(default = ["//tests/support:python", "//tools/python:site"]),
    },
    test = True,
)

def headrace_pytest(name, srcs = None, tags = [], **kwargs):
    """Runs the `*_test.py` files of `srcs` in the peers prefix, where `import headrace` works.

    The working directory is the workspace's root, which is also on the import path.
    `--test_filter` is pytest's `-k`. tests/support/conftest.py has the fixtures.

    Args:
      name: The target's name.
      srcs: The tests and their helpers; by default NAME.py.
      tags: Added to "python", by which sanitiser builds leave these tests out.
      **kwargs: `data` and the attributes of every test.
    """
    _pytest_test(name = name, srcs = srcs or [name + ".py"], tags = ["python"] + tags, **kwargs)
