#!/usr/bin/env bash
# Builds the kernels for aarch64, and checks under QEMU that NEON and SVE2 give
# x86's bits. SVE2 also runs with 512-bit vectors, which tries the kernels at
# AVX-512's width on any machine. It says nothing of speed.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=devtools/shell/prefixes.sh
source "$root/devtools/shell/prefixes.sh"
# shellcheck source=devtools/shell/bazel.sh
source "$root/devtools/shell/bazel.sh"

command -v qemu-aarch64 >/dev/null || die "install qemu-user, then run this again"

# conda-forge has no oneTBB for aarch64, so this takes Debian's. It needs no root.
unpack_debian_tbb() {
  local into=$1 package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$into" -o Dir::State::status=/dev/null -o Dir::Cache="$into")
  mkdir -p "$into/lists/partial"
  "${apt[@]}" update
  (cd "$into" && "${apt[@]}" download libtbb12 libtbb-dev)
  for package in "$into"/*.deb; do dpkg-deb --extract "$package" "$into"; done
}

# Gathers the aarch64 libraries in the layout that third_party expects.
make_prefix() {
  local prefix=$1 libs
  libs=$(prefix_of arm_libs)
  [[ -e $prefix/.complete ]] && return
  rm -rf "$prefix"
  unpack_debian_tbb "$prefix/debian"
  cp -rL "$libs/include" "$prefix"
  cp -r "$(prefix_of libs)/include/fast_float" "$prefix/include" # It is only headers.
  cp -rs "$libs/lib" "$prefix"
  cp -r "$prefix"/debian/usr/include/oneapi "$prefix/include"
  cp -a "$prefix"/debian/usr/lib/aarch64-linux-gnu/libtbb.so* "$prefix/lib"
  cp "$root/tests/digests/old_abseil_macros.h" "$prefix/include/absl/status/status_macros.h"
  touch "$prefix/.complete"
}

need arm_compiler arm_libs
use_bazel
compiler=$(prefix_of arm_compiler)
tools=$compiler/bin/aarch64-conda-linux-gnu
work=$cache/arm-$(sha256sum <<<"$root" | cut -c1-10)
prefix=$(prefix_of arm_libs)-gathered
make_prefix "$prefix"

# An output base of its own leaves the usual build as it is.
cd "$root"
bazel --batch --output_base="$work/bazel" build --keep_going --symlink_prefix="$work/" \
  --repo_env=CC="$tools-gcc" --repo_env=AR="$tools-ar" \
  --repo_env=HEADRACE_PREFIX="$prefix" \
  --linkopt=-Wl,--allow-shlib-undefined //tests/digests:print_digests

failed=0
while read -r target cpu; do
  say "$target on $cpu"
  HEADRACE_SIMD=$target qemu-aarch64 -cpu "$cpu" -L "$compiler/aarch64-conda-linux-gnu/sysroot" \
    "$work/bin/tests/digests/print_digests" | diff tests/digests/digests.txt - || failed=1
done <<'EOF'
neon neoverse-n1
sve2 max,sve-default-vector-length=16
sve2 max,sve-default-vector-length=32
sve2 max,sve-default-vector-length=64
EOF
((failed == 0)) || die "Arm's results differ from x86's"
say "Arm gives x86's bits"
