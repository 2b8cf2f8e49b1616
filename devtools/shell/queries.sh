# shellcheck shell=bash
# Commands that read the build graph. Sourced by ./dev after python.sh.

check_api() {
  need lint
  use_bazel
  cd "${root:?}" || exit
  build_quietly //tools/cli:headrace
  bazel query --noshow_progress --output=xml 'kind(cc_library, //core/... + //kernels/... + //datasets/...)' |
    "$(prefix_of libs)/bin/python" tests/api/layers.py
  local targets
  targets=$(bazel query --noshow_progress --output=xml \
    'kind("cc_library|cc_binary", attr(visibility, "//visibility:public", //...))')
  run_python -P tests/api/public_api.py bazel-bin/tools/cli/headrace \
    "$(prefix_of lint)" "$(prefix_of libs)" "$@" <<<"$targets"
}

write_compile_commands() {
  use_bazel
  cd "$root" || exit
  # Makes the links through which "headrace/..." includes resolve, and compiles nothing.
  build_quietly --output_groups=compilation_prerequisites_INTERNAL_ //...
  local execution_root
  execution_root=$(bazel info execution_root)
  bazel aquery --noshow_progress --output=jsonproto --noinclude_artifacts 'mnemonic(CppCompile, //...)' |
    "$(prefix_of libs)/bin/python" devtools/shell/compile_commands.py "$root" "$execution_root"
}
