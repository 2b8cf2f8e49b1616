# shellcheck shell=bash
# Builds the wheel and the C++ archive. Sourced by ./dev after bazel.sh.

# Packs SITE, built for PYTHON, into the folder OUT, and prints the wheel's path.
pack_wheel() {
  local tools
  tools=$(prefix_of wheel)/bin
  PATH=$tools:$PATH PYTHONPATH=${root:?} "$tools/python" -BPs -m devtools.wheel.pack \
    --site "$1" --python "$2" --out "$3" --prefix "$(prefix_of libs)"
}

# pip's checkout is gone afterwards, so this leaves no Bazel server or output behind.
package_for() (
  local python=$1 out=$2
  base=$(mktemp -d "${cache:?}/build-XXXXXX")
  trap 'cd "$root" && bazel --output_base="$base/output" clean --expunge >&2; rm -rf "$base"' EXIT
  (cd "$root" && bazel --output_base="$base/output" build --symlink_prefix="$base/" \
    --repo_env=HEADRACE_PYTHON="$python" //tools/python:site >&2)
  pack_wheel "$base/bin/tools/python/site" "$python" "$out"
)

# Tests WHEEL as its users meet it. Further arguments are pytest's.
check_wheel() {
  need peers lint
  HEADRACE_WHEEL=$(realpath "$1") HEADRACE_CLEAN_PYTHON=$(prefix_of wheel)/bin/python \
  HEADRACE_MYPY=$(prefix_of lint)/bin/mypy HEADRACE_PREFIX=$(prefix_of libs) \
    "$(prefix_of peers)/bin/python" -BI -m pytest -q -p no:cacheprovider \
    "$root/devtools/wheel/wheel_test.py" "${@:2}"
}

# Packs the CLI and every public library into the folder OUT, and prints the archive's path.
pack_archive() (
  cd "$root" || exit
  local public='kind(cc_library, attr(visibility, "//visibility:public", //...))' libraries
  mapfile -t libraries < <(bazel query --noshow_progress "kind(cc_library, deps($public)) intersect //...")
  build_quietly --output_groups=compilation_outputs "${libraries[@]}"
  build_quietly //tools/cli:headrace
  {
    bazel cquery --noshow_progress --output=files --output_groups=compilation_outputs "set(${libraries[*]})"
    bazel query --noshow_progress "labels(hdrs, $public)" | sed 's|^//||; s|:|/|'
  } | PATH=$(prefix_of wheel)/bin:$(prefix_of libs)/bin:$PATH PYTHONPATH=$root python -BPs -m devtools.archive.pack \
    --cli bazel-bin/tools/cli/headrace --prefix "$(prefix_of libs)" --out "$1"
)

package() {
  local only="" python="" out=$root/dist check=false wheel
  while (($# > 0)) && ! $check; do
    case $1 in
      --python) python=$(command -v "${2:-}") || die "--python needs an interpreter" && shift ;;
      --out) out=$(realpath -m "${2:?--out needs a folder}") && shift ;;
      --only) only=${2:-} && shift ;;
      --check) check=true ;;
      *) die "usage: ./dev package [--only wheel|archive] [--python INTERPRETER] [--out FOLDER] [--check [PYTEST_ARGS]]" ;;
    esac
    shift
  done
  [[ -z $python ]] || ! $check || die "--check is for the abi3 wheel, so it takes no --python"
  [[ $only == @(|wheel|archive) ]] || die "--only needs wheel or archive"
  need wheel
  use_bazel
  [[ $only == wheel || -n $python ]] || pack_archive "$out"
  [[ $only != archive ]] || return 0
  if [[ -n $python ]]; then
    wheel=$(package_for "$(realpath --no-symlinks "$python")" "$out")
  else
    build_quietly //tools/python:site
    wheel=$(pack_wheel "$root/bazel-bin/tools/python/site" "$(prefix_of libs)/bin/python" "$out")
  fi
  echo "$wheel"
  if $check; then check_wheel "$wheel" "$@"; fi
}
