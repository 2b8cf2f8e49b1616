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

# DALI is large, so a quick run uses it only if it is already there.
bench() {
  [[ " $* " == *" "@(--quick|--list|--help|-h)" "* ]] || need dali
  HEADRACE_PEERS_PREFIX=$(prefix_of peers) HEADRACE_DALI_PREFIX=$(prefix_of dali) \
    run_python -P -m devtools.bench.main "$@"
}
