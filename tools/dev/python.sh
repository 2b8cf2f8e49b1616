# shellcheck shell=bash
# Commands for the Python package. Sourced by ./dev after bazel.sh.

# Builds the package, then runs the peers' Python with it on the path.
run_python() {
  need peers
  use_bazel
  build_quietly //tools/python:site
  PYTHONPATH=${root:?}/bazel-bin/tools/python/site:$root PYTHONNOUSERSITE=1 \
    PYTHONDONTWRITEBYTECODE=1 exec "$(prefix_of peers)/bin/python" "$@"
}
