#!/usr/bin/env bash
# usage: tests/consumer/run.sh [cmake] [c] [workspace] [bzlmod] [modules]
#
# Builds each project outside the checkout, and compares what its programs print
# with the .txt files here. `modules` resolves and analyses the Bzlmod project, and
# compiles nothing. `c` compares C and Rust with transformers, and needs the packages
# that .ci/full installs. The Bazel projects fetch the last commit.
set -euo pipefail
shopt -s inherit_errexit

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=${here%/tests/consumer}
# shellcheck source=devtools/shell/prefixes.sh
source "$root/devtools/shell/prefixes.sh"
# shellcheck source=devtools/shell/bazel.sh
source "$root/devtools/shell/bazel.sh"
# shellcheck source=tests/consumer/registry.sh
source "$here/registry.sh"

(($# > 0)) || set -- cmake c workspace bzlmod

# A user's program from each release must still build, and print what it printed then.
mapfile -t released < <(compgen -G "${HEADRACE_TEST_DATA:-$root/../shared/data}/../released/*/program.cc")
if ((${#released[@]} == 0)); then
  [[ -z ${CI:-} ]] || die "the released programs are missing"
  say "skipping the released programs, which are missing"
fi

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
  cp "$here"/*.cc "$root"/tools/examples/serve.{c,rs} .
  cp "$here/consumer.BUILD" BUILD
}

write_photos() (
  mkdir -p "$1"/classes/{cat,dog}
  cd "$1"
  tee classes/{cat,dog}/photo.png photo.png <"$root/docs/preview.png" >/dev/null
  echo 7 >photo.cls
  tar -czf shard.tar.gz photo.{cls,png}
)

check_programs() {
  local folder=$1 name
  for name in pad_only operators loading; do
    env -i "$folder/$name" "$root/tools/examples/fashion_mnist_excerpt" | diff "$here/$name.txt" -
  done
  write_photos "$work/photos"
  env -i HEADRACE_CACHE="$work/cache" "$folder/photos" "$work/photos" | diff "$here/photos.txt" -
  if ldd "$folder/pad_only" | grep -E 'lib(curl|deflate|gif|jpeg|png|tiff|webp|z)[.0-9]'; then
    die "pad_only links a codec or network code"
  fi
  if ldd "$folder"/{loading,photos} | grep -E 'lib(crypto|curl|ssl)[.0-9]'; then
    die "a program that reads local files links network code"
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

unpack_archive() {
  local archive
  archive=$("$root/dev" package --only archive --out "$work")
  mkdir -p "$work/unpacked"
  tar -xzf "$archive" -C "$work/unpacked" --strip-components=1
}

# The system's compiler, and no pinned prefix.
try_cmake() {
  unpack_archive
  enter cmake
  local program release
  for program in "${released[@]}"; do
    release=$(basename "${program%/*}")
    printf 'add_executable(%s %s)\ntarget_link_libraries(%s PRIVATE headrace::headrace)\n' \
      "release_$release" "$program" "release_$release" >>CMakeLists.txt
  done
  env -i PATH=/usr/bin:/bin cmake -B build -DCMAKE_PREFIX_PATH="$work/unpacked"
  env -i PATH=/usr/bin:/bin cmake --build build --parallel "$(nproc)"
  check_programs build
  for program in "${released[@]}"; do
    (cd "${program%/*}" && env -i "$work/cmake/build/release_${PWD##*/}" | diff expected_cc.txt -)
  done
  env -i "$work/unpacked/bin/headrace" inspect "fashion_mnist:$root/tools/examples/fashion_mnist_excerpt"
  if ldd "$work/unpacked/bin/headrace" build/{loading,serve} | grep -F "$(prefix_of libs)"; then
    die "the archive still needs the pinned prefix"
  fi
  if nm -D --defined-only "$work/unpacked/lib/libheadrace.so" | grep -v ' headrace_'; then
    die "libheadrace.so exports names that are not its own"
  fi

  # Installed programs need neither the build folder nor the archive.
  echo '{"image_processor_type": "CLIPImageProcessor"}' >preprocessor_config.json
  "$work/unpacked/bin/headrace" process . "$root/docs/preview.png" --out .
  env -i PATH=/usr/bin:/bin cmake --install build --prefix "$work/installed" >/dev/null
  rm -r build "$work/unpacked"
  check_programs "$work/installed/bin"
  env -i "$work/installed/bin/serve" . "$root/docs/preview.png" |
    cmp - <(tail -c $((3 * 224 * 224 * 4)) pixel_values.npy)
}

try_c() {
  need peers
  unpack_archive
  enter c
  local flags family program
  read -ra flags < <(PKG_CONFIG_PATH=$work/unpacked/lib/pkgconfig pkg-config --cflags --libs headrace)
  env -i PATH=/usr/bin:/bin cc -std=c99 -Wall -Wextra -Wpedantic -Werror serve.c "${flags[@]}" -o from_c
  env -i PATH=/usr/bin:/bin c++ -std=c++17 neighbours.cpp "${flags[@]}" -labsl_strings -ljpeg -ltbb -o neighbours
  rustc --edition 2021 -D warnings serve.rs -C link-args="${flags[*]}" -o from_rust
  for family in Qwen2VL Siglip2 Mllama; do
    "$(prefix_of peers)/bin/python" -I expected.py "$family" "$family" "$root/docs/preview.png" >expected.bin
    for program in from_c from_rust neighbours; do
      env -i "./$program" "$family" "$family/photo.jpg" | cmp - expected.bin
    done
  done
}

# The consumer's flags must not change headrace's bits.
try_workspace() {
  enter workspace
  local flags=(--noenable_bzlmod -c dbg --copt=-g0 --copt=-O0 --copt=-march=native --copt=-ffast-math)
  build_with_bazel "${flags[@]}"
  own_bazel run --noshow_progress --cxxopt=-std=c++20 "${flags[@]}" @headrace//tests/digests:print_digests |
    diff "$root/tests/digests/digests.txt" -
}

try_bzlmod() {
  make_registry
  enter bzlmod
  build_with_bazel "${registry_flags[@]}"
}

try_modules() {
  make_registry
  enter bzlmod
  own_bazel build --noshow_progress --nobuild "${registry_flags[@]}" :all
  own_bazel cquery --noshow_progress "${registry_flags[@]}" 'filter(":libwebp$", deps(:photos))' --output=starlark \
    --starlark:expr='build_options(target)["//command_line_option:compilation_mode"]' | grep -x opt ||
    die "a consumer's codecs are not optimised by default"
  # The stand-in must refuse what the real registry refuses.
  sed -i '/^single_version_override/,/^)/d' MODULE.bazel
  { own_bazel build --nobuild "${registry_flags[@]}" :all 2>&1 || true; } | grep 'abseil-cpp.*compatibility level' >/dev/null ||
    die "Abseil resolves without the override; if the real registry agrees, take it out of docs/cpp.md"
}

for project in "$@"; do
  [[ $project == @(cmake|c|workspace|bzlmod|modules) ]] || die "unknown project $project"
  start=$SECONDS
  "try_$project"
  say "$project passed in $((SECONDS - start)) s"
done
