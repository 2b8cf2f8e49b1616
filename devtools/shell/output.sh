# shellcheck shell=bash
# What ./dev prints, all on standard error.

say() { printf 'dev: %s\n' "$*" >&2; }

die() {
  say "$*"
  exit 1
}

# usage: calmly DOING COMMAND...
# Runs the command and keeps its output in `output`, which is shown only if it fails.
# Bazel's progress becomes one line on a terminal, and elsewhere a line a minute.
calmly() {
  local doing=$1 line status=0 shown=$SECONDS steps='^\[([0-9,]+) / ([0-9,]+)\]'
  shift
  output=""
  shopt -s lastpipe
  "$@" 2>&1 | while IFS= read -r line || [[ -n $line ]]; do
    if ! [[ $line =~ $steps ]]; then
      output+=$line$'\n'
      continue
    fi
    line="$doing: step ${BASH_REMATCH[1]} of ${BASH_REMATCH[2]}"
    if [[ -t 2 ]]; then
      printf '\rdev: %s\e[K' "$line" >&2
    elif ((SECONDS - shown >= 60)); then
      shown=$SECONDS
      say "$line"
    fi
  done || status=$?
  [[ ! -t 2 ]] || printf '\r\e[K' >&2
  ((status == 0)) || printf %s "$output" >&2
  return "$status"
}
