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

# DALI and the other rivals are large, so a quick run uses them only if they are there.
bench() {
  [[ " $* " == *" "@(--quick|--list|--help|-h)" "* ]] || need dali rivals
  HEADRACE_PEERS_PREFIX=$(prefix_of peers) HEADRACE_DALI_PREFIX=$(prefix_of dali) \
    HEADRACE_RIVALS_PREFIX=$(prefix_of rivals) run_python -P -m devtools.bench.main "$@"
}
