# shellcheck shell=bash
# The linters, type checkers and formatters. Sourced by ./dev.

# Prints the checkout's files under `folders` whose path matches a regex.
files_matching() {
  local file
  git ls-files --cached --others --exclude-standard -- "${folders[@]}" | { grep -E "$1" || true; } |
    while read -r file; do [[ ! -f $file ]] || echo "$file"; done
}

# Runs a command on the files that match, if there are any.
on_files() {
  local pattern=$1
  shift
  files_matching "$pattern" | xargs --no-run-if-empty --delimiter='\n' "$@"
}

cpp_files='\.(c|cc|cpp|h)$'
bazel_files='(^|/)(BUILD|WORKSPACE|MODULE\.bazel)$|\.bzl$'
python_files='\.pyi?$'
shell_files='\.sh$|^dev$|^\.ci/(run|full)$'

start_linting() {
  need lint
  linters=$(prefix_of lint)/bin
  folders=("${@:-.}")
  cd "${root:?}" || exit
}

format() {
  start_linting "$@"
  on_files "$cpp_files" "$linters/clang-format" -i
  on_files "$bazel_files" "$linters/buildifier" -lint=fix
  on_files "$python_files" "$linters/ruff" check --quiet --select I --fix
  on_files "$python_files" "$linters/ruff" format --quiet
}

check() {
  local name=$1
  shift
  say "$name"
  "$@" || failed+=("$name")
}

# A module that has a stub is checked through the stub.
type_check_python() {
  local file
  files_matching "$python_files" | { grep -v -E '_test\.py$|conftest\.py$' || true; } |
    while read -r file; do [[ -f ${file}i ]] || echo "$file"; done |
    xargs --no-run-if-empty --delimiter='\n' "$linters/mypy" --strict
}

tidy() {
  write_compile_commands >/dev/null &&
    files_matching '\.cc$' | "$linters/python" -I devtools/shell/tidy.py "$linters/clang-tidy"
}

lint() {
  start_linting "$@"
  local failed=()
  check clang-format on_files "$cpp_files" "$linters/clang-format" --dry-run --Werror
  check buildifier on_files "$bazel_files" "$linters/buildifier" -mode=check -lint=warn
  check "ruff check" on_files "$python_files" "$linters/ruff" check --quiet
  check "ruff format" on_files "$python_files" "$linters/ruff" format --quiet --check
  check shellcheck on_files "$shell_files" "$linters/shellcheck" --external-sources
  check mypy type_check_python
  check clang-tidy tidy
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
}
