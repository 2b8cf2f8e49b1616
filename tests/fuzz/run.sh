#!/usr/bin/env bash
# Builds the fuzzers and runs them side by side, under ASan and UBSan.
#
#   tests/fuzz/run.sh [SECONDS [TARGET...]]
#
# Corpora, logs and findings go to $HEADRACE_FUZZ_DIR, and a later run goes on
# from them. Keep a finding, once it is fixed, in tests/fuzz/findings/TARGET.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
seconds=${1:-600}
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
  mapfile -t targets < <(basename -s _fuzz.cc tests/fuzz/*_fuzz.cc)
fi
out=${HEADRACE_FUZZ_DIR:-${TMPDIR:-/tmp}/headrace-fuzz}

labels=("${targets[@]/#///tests/fuzz:}")
./dev bazel build --config=fuzz "${labels[@]/%/_fuzzer}"
programs=$(realpath bazel-bin/tests/fuzz)

declare -A jobs
for target in "${targets[@]}"; do
  mkdir -p "$out/$target"
  "$programs/${target}_fuzzer" -max_total_time="$seconds" -timeout=60 -print_final_stats=1 \
    -artifact_prefix="$out/$target-" "$out/$target" >"$out/$target.log" 2>&1 &
  jobs[$target]=$!
done

status=0
for target in "${targets[@]}"; do
  outcome="no finding"
  wait "${jobs[$target]}" || { outcome="see $out/$target.log" && status=1; }
  runs=$(awk '/number_of_executed_units/ { print $2 }' "$out/$target.log")
  echo "$target: ${runs:-0} runs, $outcome"
done
exit "$status"
