#!/usr/bin/env bash
# usage: tests/consumer/run.sh [cmake] [workspace] [bzlmod]
#
# Builds each project outside the checkout, and compares what its programs print
# with the .txt files here. The Bazel projects fetch the last commit.
set -euo pipefail
shopt -s inherit_errexit

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=${here%/tests/consumer}
# shellcheck source=devtools/shell/prefixes.sh
source "$root/devtools/shell/prefixes.sh"
# shellcheck source=devtools/shell/bazel.sh
source "$root/devtools/shell/bazel.sh"

(($# > 0)) || set -- cmake workspace bzlmod

use_bazel
# Bazel's sandbox hides the system's temporary folder.
work=$(mktemp -d "$cache/consumer-XXXXXX")
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

# Copies a project out of the checkout, and enters it.
enter() {
  rm -rf "${work:?}/$1"
  cp -r "$here/$1" "$work"
  cd "$work/$1"
  sed -i "s|\"URL\"|\"file://$root\"|; s|\"COMMIT\"|\"$(git -C "$root" rev-parse HEAD)\"|" ./*
  cp "$here"/*.cc .
  cp "$here/consumer.BUILD" BUILD
}

check_programs() {
  local folder=$1 name
  for name in pad_only operators loading; do
    env -i "$folder/$name" "$root/tools/examples/fashion_mnist_excerpt" | diff "$here/$name.txt" -
  done
  if ldd "$folder/pad_only" | grep -E 'lib(curl|deflate|jpeg|png|webp|z)[.0-9]'; then
    die "pad_only links a codec or network code"
  fi
  say "pad_only is $(strip -o "$work/stripped" "$folder/pad_only" && stat -c %s "$work/stripped") bytes, stripped"
}

own_bazel() { bazel --batch --host_jvm_args=-XX:TieredStopAtLevel=1 --output_base="$PWD.out" "$@"; }

build_with_bazel() {
  local start=$SECONDS
  own_bazel build --noshow_progress --cxxopt=-std=c++20 "$@" :pad_only
  say "pad_only took $((SECONDS - start)) s to build"
  own_bazel build --noshow_progress --cxxopt=-std=c++20 "$@" :all
  check_programs bazel-bin
}

# The system's compiler, and no pinned prefix.
try_cmake() {
  local archive
  archive=$("$root/dev" package --only archive --out "$work")
  mkdir "$work/unpacked"
  tar -xzf "$archive" -C "$work/unpacked" --strip-components=1
  enter cmake
  env -i PATH=/usr/bin:/bin cmake -B build -DCMAKE_PREFIX_PATH="$work/unpacked"
  env -i PATH=/usr/bin:/bin cmake --build build
  check_programs build
  env -i "$work/unpacked/bin/headrace" inspect "fashion_mnist:$root/tools/examples/fashion_mnist_excerpt"
  if ldd "$work/unpacked/bin/headrace" build/loading | grep -F "$(prefix_of libs)"; then
    die "the archive still needs the pinned prefix"
  fi
}

# The consumer's flags must not change headrace's bits.
try_workspace() {
  enter workspace
  local flags=(--noenable_bzlmod -c dbg --copt=-g0 --copt=-O0 --copt=-march=native --copt=-ffast-math)
  build_with_bazel "${flags[@]}"
  own_bazel run --noshow_progress --cxxopt=-std=c++20 "${flags[@]}" @headrace//tests/digests:print_digests |
    diff "$root/tests/digests/digests.txt" -
}

# Adds the module NAME at VERSION to the registry. Its files are in sources/NAME.
register() {
  local entry=$work/registry/modules/$1/$2 source=$work/registry/sources/$1
  mkdir -p "$entry" "$source"
  printf 'module(name = "%s", version = "%s")\n%s\n' "$1" "$2" "${3:-}" | tee "$source/MODULE.bazel" >"$entry/MODULE.bazel"
  echo "{\"type\": \"local_path\", \"path\": \"$source\"}" >"$entry/source.json"
}

dependencies_of() { sed -n 's/^bazel_dep(name = "\([^"]*\)", version = "\([^"]*\)".*/\1 \2/p' "$1"; }

# Stands in for the Bazel Central Registry. The repositories that WORKSPACE
# defines become modules, and those that only Bazel itself names are empty.
make_registry() {
  local install name version sources=$work/registry/sources
  enter workspace
  install=$(own_bazel info --noenable_bzlmod install_base)
  mapfile -t needed < <(dependencies_of "$root/MODULE.bazel" | sed 's|^|@|; s| .*|//:*|')
  own_bazel query --noenable_bzlmod "set(${needed[*]/'@rules_cc//:*'/})" >/dev/null
  mkdir -p "$sources"
  echo '{}' >"$work/registry/bazel_registry.json"
  while read -r name version; do register "$name" "$version"; done < <(dependencies_of "$install/embedded_tools/MODULE.bazel")
  while read -r name version; do
    cp -rT "$work/workspace.out/external/$name" "$sources/$name"
    register "$name" "$version" "$([[ $name == rules_cc ]] || grep '"rules_cc"' "$root/MODULE.bazel")"
  done < <(dependencies_of "$root/MODULE.bazel")
  cp -rT "$install/platforms" "$sources/platforms"
  register platforms 0.0.7 # The least that Bazel 7 asks for.
  register platforms 0.0.9 \
    'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")'
}

try_bzlmod() {
  make_registry
  enter bzlmod
  build_with_bazel --registry="file://$work/registry" --lockfile_mode=off --noenable_workspace
}

for project in "$@"; do
  [[ $project == @(cmake|workspace|bzlmod) ]] || die "unknown project $project"
  start=$SECONDS
  "try_$project"
  say "$project passed in $((SECONDS - start)) s"
done
