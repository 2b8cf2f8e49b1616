#!/usr/bin/env bash
# Builds the kernels and the loader for aarch64, and checks under QEMU that NEON and SVE2 give
# x86's bits. SVE2 also runs with 512-bit vectors, which tries the kernels at
# AVX-512's width on any machine. It says nothing of speed.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=devtools/shell/prefixes.sh
source "$root/devtools/shell/prefixes.sh"
# shellcheck source=devtools/shell/bazel.sh
source "$root/devtools/shell/bazel.sh"
# shellcheck source=devtools/shell/arm.sh
source "$root/devtools/shell/arm.sh"

cd "$root"
use_arm
build_for_arm //tests/digests:print_digests

failed=0
while read -r target cpu; do
  say "$target on $cpu"
  HEADRACE_SIMD=$target qemu-aarch64 -cpu "$cpu" -L "$arm_sysroot" \
    "$arm_work/bin/tests/digests/print_digests" | diff tests/digests/digests.txt - || failed=1
done <<'EOF'
neon neoverse-n1
sve2 max,sve-default-vector-length=16
sve2 max,sve-default-vector-length=32
sve2 max,sve-default-vector-length=64
EOF
((failed == 0)) || die "Arm's results differ from x86's"
say "Arm gives x86's bits"
