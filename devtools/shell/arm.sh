# shellcheck shell=bash
# Cross-builds for aarch64. Sourced after bazel.sh.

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
gather_arm_prefix() {
  local prefix=$1 libs
  libs=$(prefix_of arm_libs)
  [[ -e $prefix/.complete ]] && return
  rm -rf "$prefix"
  unpack_debian_tbb "$prefix/debian"
  cp -rL "$libs/include" "$prefix"
  cp -r "$(prefix_of libs)"/include/{dlpack,fast_float,nlohmann,rapidjson} "$prefix/include" # These are only headers.
  mkdir "$prefix/bin"
  ln -s "$(prefix_of libs)/bin/python" "$prefix/bin" # It finds nanobind's sources.
  printf '#!/bin/sh\nexec qemu-aarch64 -L "%s" "%s" "$@"\n' "$arm_sysroot" "$libs/bin/python" >"$prefix/bin/arm-python"
  chmod +x "$prefix/bin/arm-python"
  cp -rs "$libs/lib" "$prefix"
  cp -r "$prefix"/debian/usr/include/oneapi "$prefix/include"
  cp -a "$prefix"/debian/usr/lib/aarch64-linux-gnu/libtbb.so* "$prefix/lib"
  cp "${root:?}/devtools/shell/old_abseil_macros.h" "$prefix/include/absl/status/status_macros.h"
  touch "$prefix/.complete"
}

# Sets arm_tools, arm_sysroot, arm_prefix and arm_work.
use_arm() {
  command -v qemu-aarch64 >/dev/null || die "install qemu-user, then run this again"
  need arm_compiler arm_libs
  use_bazel
  arm_tools=$(prefix_of arm_compiler)/bin/aarch64-conda-linux-gnu-
  arm_sysroot=$(prefix_of arm_compiler)/aarch64-conda-linux-gnu/sysroot
  arm_prefix=$(prefix_of arm_libs)-gathered
  arm_work=${cache:?}/arm-$(sha256sum <<<"$root" | cut -c1-10)
  gather_arm_prefix "$arm_prefix"
}

# Builds targets into $arm_work/bin. An output base of its own leaves the usual build as it is.
# GCC warns wrongly about the older Abseil's InlinedVector, which copies its unused room.
build_for_arm() (
  cd "$root" || exit
  calmly "building for Arm" bazel --batch --output_base="$arm_work/bazel" build --keep_going --symlink_prefix="$arm_work/" \
    --repo_env=CC="${arm_tools}gcc" --repo_env=AR="${arm_tools}ar" \
    --repo_env=HEADRACE_PREFIX="$arm_prefix" --repo_env=HEADRACE_PYTHON="$arm_prefix/bin/arm-python" \
    --copt=-Wno-maybe-uninitialized --linkopt=-Wl,--allow-shlib-undefined "$@"
)
