# shellcheck shell=bash
# What .ci/run and .ci/full share: timed stages, and the count of their cases.

export CI=true

results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
passed=0 failed=0 skipped=0

stage() {
  local name=$1 start=$SECONDS status=0
  shift
  echo "== $name"
  "$@" || status=$?
  echo "== $name: exit status $status after $((SECONDS - start)) s"
  return "$status"
}

# A stage that counts as one case.
check() {
  if stage "$@"; then ((++passed)); else ((++failed)); fi
}

# A stage of Bazel tests, which counts as all their cases. A failure that no case
# accounts for, such as a build error, counts as one.
suite() {
  local status=0 events=$results/events.json good bad left_out
  rm -f "$events"
  stage "$@" --keep_going --noshow_progress --build_event_json_file="$events" || status=$?
  read -r good bad left_out < <(python3 .ci/count_cases.py "$events") || bad=1
  ((status == 0 || bad > 0)) || bad=1
  ((passed += good, failed += bad, skipped += left_out))
}

install_packages() {
  local missing=() package root=()
  for package in "$@"; do
    dpkg --status "$package" &>/dev/null || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq &&
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "${missing[@]}"
}

# Prints the counts, and fails if any case has.
finish() {
  ./dev bazel shutdown
  echo "$passed passed, $failed failed, $skipped skipped"
  ((failed == 0))
}
