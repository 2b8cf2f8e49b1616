# shellcheck shell=bash
# Makes a `bazel` command that carries the pinned environment with it.
# Sourced by ./dev after prefixes.sh.

test_data=${HEADRACE_TEST_DATA:-$(dirname "${root:?}")/shared/data}

bazelrc_text() {
  local libs lint
  libs=$(prefix_of libs)
  lint=$(prefix_of lint)
  cat <<EOF
common --repo_env=HEADRACE_PREFIX="$libs"
common --repo_env=CC="$libs/bin/gcc"
common:clang --repo_env=CC="$lint/bin/clang"
build --disk_cache="${cache:?}/disk-cache"
build --test_env=HEADRACE_PEERS_PREFIX="$(prefix_of peers)"
build --test_env=HEADRACE_PILLOW13_PREFIX="$(prefix_of pillow13)"
build --test_env=HEADRACE_TEST_DATA="$test_data"
EOF
}

# conda's own wrapper splits arguments at spaces, so this calls the real binary.
# Its install base is patched and works from share/bazel only. Repository rules
# see a fixed PATH, so that the toolchain is the same from every shell.
launcher_text() {
  local tools
  tools=$(prefix_of bazel)
  cat <<EOF
#!/usr/bin/env bash
export JAVA_HOME=${tools@Q}/lib/jvm
export PATH=$(printf %q "$(prefix_of libs)")/bin:/usr/local/bin:/usr/bin:/bin
[[ \${1:-} == --version ]] && exec ${tools@Q}/bin/bazel-real --version
exec ${tools@Q}/bin/bazel-real --output_user_root=${tools@Q}/share/bazel \\
  --bazelrc="\${BASH_SOURCE[0]%/*}/bazelrc" "\$@"
EOF
}

# Sets `bazel_dir` to the folder of that command, and puts it on PATH.
use_bazel() {
  need bazel libs
  local rc launcher
  rc=$(bazelrc_text)
  launcher=$(launcher_text)
  bazel_dir=$cache/launcher-$(sha256sum <<<"$rc$launcher" | cut -c1-10)
  if [[ ! -x $bazel_dir/bazel ]]; then
    mkdir -p "$bazel_dir"
    echo "$rc" >"$bazel_dir/bazelrc"
    echo "$launcher" >"$bazel_dir/bazel.$$"
    chmod +x "$bazel_dir/bazel.$$"
    mv "$bazel_dir/bazel.$$" "$bazel_dir/bazel"
  fi
  PATH=$bazel_dir:$PATH
}

# Builds targets, and says nothing unless that fails or takes a while.
build_quietly() {
  (cd "$root" && calmly building bazel build --show_progress_rate_limit=1 "$@")
}

# Tests the targets, by default all. Whoever passes one of Bazel's flags gets its own output.
run_tests() {
  need peers pillow13
  use_bazel
  cd "$root" || exit
  [[ -d $test_data ]] || say "$test_data is missing, so the tests on real files will skip"
  [[ " $*" != *" -"* ]] || exec bazel test "$@"
  calmly "building and testing" bazel test --show_progress_rate_limit=1 "${@:-//...}"
  say "$(grep '^Executed ' <<<"${output:?}")"
}

# Builds //PACKAGE:NAME, then runs it in the caller's directory.
run_target() {
  local package=$1 name=$2
  shift 2
  use_bazel
  build_quietly "//$package:$name"
  exec "$root/bazel-bin/$package/$name" "$@"
}
