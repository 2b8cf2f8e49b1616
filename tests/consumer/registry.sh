# shellcheck shell=bash
# Stands in for the Bazel Central Registry, which CI cannot reach. The repositories that
# WORKSPACE defines become modules, and those that only Bazel itself names are empty.
# Sourced by run.sh.

# The real modules' compatibility levels. A changed pin in MODULE.bazel needs its line.
declare -A compatibility_levels=(
  ["abseil-cpp 20230802.0.bcr.1"]=1
  ["abseil-cpp 20260526.0"]=0
  ["boringssl 0.20260616.0"]=2
  ["curl 8.21.0.bcr.1"]=0
  ["fast_float 8.2.4"]=6
  ["giflib 5.2.1.bcr.1"]=1
  ["highway 1.4.0"]=1
  ["libdeflate 1.26"]=1
  ["libjpeg_turbo 3.1.3.bcr.6"]=1
  ["libpng 1.6.58"]=1
  ["libtiff 4.7.2.bcr.1"]=0
  ["libwebp 1.6.0.bcr.1"]=1
  ["nlohmann_json 3.12.0.bcr.1"]=1
  ["onetbb 2022.3.0"]=1
  ["protobuf 27.0"]=1
  ["rapidjson 1.1.0.bcr.20250205"]=1
  ["rules_cc 0.2.22"]=1
  ["zlib 1.3.2"]=1
  # What Bazel 7.7.1 itself asks for.
  ["apple_support 1.23.1"]=1
  ["buildozer 7.1.2"]=0
  ["platforms 0.0.7"]=1
  ["platforms 0.0.9"]=1
  ["protobuf 3.19.6"]=1
  ["rules_cc 0.0.11"]=1
  ["rules_java 7.6.5"]=1
  ["rules_license 0.0.3"]=1
  ["rules_proto 4.0.0"]=1
  ["rules_python 0.22.1"]=1
  ["zlib 1.3.1.bcr.3"]=1
)

# usage: register NAME VERSION [LINE]
# Adds a module, with LINE in its MODULE.bazel. Its files are in sources/NAME.
register() {
  local entry=${registry:?}/modules/$1/$2 source=$registry/sources/$1 level=${compatibility_levels["$1 $2"]:-}
  [[ -n $level ]] || die "copy the compatibility level of $1 $2 from the registry to tests/consumer/registry.sh"
  mkdir -p "$entry" "$source"
  printf 'module(name = "%s", version = "%s", compatibility_level = %s)\n%s\n' "$1" "$2" "$level" "${3:-}" |
    tee "$source/MODULE.bazel" >"$entry/MODULE.bazel"
  echo "{\"type\": \"local_path\", \"path\": \"$source\"}" >"$entry/source.json"
}

dependencies_of() { sed -n 's/^bazel_dep(name = "\([^"]*\)", version = "\([^"]*\)".*/\1 \2/p' "$1"; }

# Sets `registry_flags` to the flags that make Bazel use it.
make_registry() {
  local install name version needs needed registry=${work:?}/registry
  # shellcheck disable=SC2034 # For the caller.
  registry_flags=(--registry="file://$registry" --lockfile_mode=off --noenable_workspace)
  enter workspace
  install=$(own_bazel info --noenable_bzlmod install_base)
  mapfile -t needed < <(dependencies_of "${root:?}/MODULE.bazel" | sed 's|^|@|; s| .*|//:*|')
  own_bazel query --noenable_bzlmod "set(${needed[*]/'@rules_cc//:*'/})" >/dev/null
  rm -rf "$registry"
  mkdir -p "$registry/sources"
  echo '{}' >"$registry/bazel_registry.json"
  while read -r name version; do register "$name" "$version"; done < <(dependencies_of "$install/embedded_tools/MODULE.bazel")
  # The real rules_cc brings in an older Abseil, through protobuf.
  register abseil-cpp 20230802.0.bcr.1
  register protobuf 27.0 'bazel_dep(name = "abseil-cpp", version = "20230802.0.bcr.1")'
  while read -r name version; do
    cp -rT "$work/workspace.out/external/$name" "$registry/sources/$name"
    needs=$(grep '"rules_cc"' "$root/MODULE.bazel")
    [[ $name != rules_cc ]] || needs='bazel_dep(name = "protobuf", version = "27.0")'
    register "$name" "$version" "$needs"
  done < <(dependencies_of "$root/MODULE.bazel")
  cp -rT "$install/platforms" "$registry/sources/platforms"
  register platforms 0.0.7 # The least that Bazel 7 asks for.
  register platforms 0.0.9 \
    'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")'
}
