#!/usr/bin/env bash
# usage: tests/stacks/run.sh frameworks|newest|ray-bench [ARGS]
#
# `frameworks` tests the examples for JAX, Paddle and Ray, and `ray-bench` times the last.
# `newest` runs the differential tests on the versions that pip installs today.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=devtools/shell/prefixes.sh
source "$root/devtools/shell/prefixes.sh"
cd "$root"

./dev bazel build --noshow_progress --show_result=0 //tools/python:site
export PYTHONPATH=$root/bazel-bin/tools/python/site:$root PYTHONNOUSERSITE=1 PYTHONDONTWRITEBYTECODE=1
export HEADRACE_TEST_DATA=${HEADRACE_TEST_DATA:-$root/../shared/data} HF_HUB_OFFLINE=1
pytest=(-m pytest -q -p no:cacheprovider -p tests.support.conftest --noconftest --import-mode=importlib)

# Ray asks a cloud's metadata address, so it gets a network with nothing but the loopback.
offline() {
  need frameworks
  # pip's pyarrow would load the system's libstdc++, which is too old for this PyTorch.
  LD_PRELOAD=$(prefix_of frameworks)/lib/libstdc++.so.6 unshare --map-root-user --net \
    bash -c 'ip link set lo up && exec "$@"' - "$(prefix_of frameworks)/bin/python" "$@"
}

case ${1:-} in
  frameworks)
    need paddle
    HEADRACE_PADDLE_PREFIX=$(prefix_of paddle) offline "${pytest[@]}" tests/stacks/frameworks_test.py "${@:2}"
    ;;
  ray-bench) offline -m devtools.bench.ray_job "$HEADRACE_TEST_DATA/photos" ;;
  newest)
    need peers pillow13
    # It lasts between runs, since PyTorch is large. The other peers come from the pinned prefix.
    "$(prefix_of peers)/bin/python" -m venv --system-site-packages "$cache/newest"
    PYTHONPATH='' "$cache/newest/bin/pip" install --quiet --upgrade \
      pillow numpy torch torchvision timm transformers datasets
    "$cache/newest/bin/pip" list --local | grep -iE '^(pillow|numpy|torch|torchvision) '
    HEADRACE_PILLOW13_PREFIX=$(prefix_of pillow13) "$cache/newest/bin/python" "${pytest[@]}" \
      tests/differential tests/auto "${@:2}"
    ;;
  *) die "usage: tests/stacks/run.sh frameworks|newest|ray-bench [ARGS]" ;;
esac
