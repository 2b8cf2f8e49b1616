# shellcheck shell=bash
# Builds the wheels and the archives. Sourced by ./dev after arm.sh.

# Packs SITE, built for PYTHON, into the folder OUT, and prints the wheel's path. Further arguments are pack.py's.
pack_wheel() {
  local tools libs
  tools=$(prefix_of wheel)/bin libs=$(prefix_of libs)
  PATH=$tools:$PATH PYTHONPATH=${root:?} "$tools/python" -BPs -m devtools.wheel.pack \
    --site "$1" --python "$2" --out "$3" --prefix "$libs" \
    --tools "$libs/bin/x86_64-conda-linux-gnu-" --runtime "$libs/lib/libstdc++.so.6" "${@:4}"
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

# Tests WHEEL as its users meet it, in a clean environment of PYTHON. Further arguments are pytest's.
check_wheel() {
  need peers lint old_runtime pillow13
  HEADRACE_WHEEL=$(realpath "$1") HEADRACE_CLEAN_PYTHON=$2 HEADRACE_OLD_RUNTIME=$(prefix_of old_runtime) \
  HEADRACE_MYPY=$(prefix_of lint)/bin/mypy HEADRACE_PREFIX=$(prefix_of libs) HEADRACE_TEST_DATA=${test_data:?} \
  HEADRACE_PILLOW13_PREFIX=$(prefix_of pillow13) \
    "$(prefix_of peers)/bin/python" -BI -m pytest -q -p no:cacheprovider \
    "$root/devtools/wheel/wheel_test.py" "${@:3}"
}

# Packs the CLI, the C library and every public library into the folder OUT, and prints the archive's path.
pack_archive() (
  cd "$root" || exit
  local public='kind(cc_library, attr(visibility, "//visibility:public", //...))' libraries
  mapfile -t libraries < <(bazel query --noshow_progress "kind(cc_library, deps($public)) intersect //...")
  build_quietly --output_groups=compilation_outputs "${libraries[@]}"
  build_quietly //tools/cli:headrace //tools/c:libheadrace.so
  {
    bazel cquery --noshow_progress --output=files --output_groups=compilation_outputs "set(${libraries[*]})"
    bazel query --noshow_progress "labels(hdrs, $public)" | sed 's|^//||; s|:|/|'
  } | PATH=$(prefix_of wheel)/bin:$(prefix_of libs)/bin:$PATH PYTHONPATH=$root python -BPs -m devtools.archive.pack \
    --cli bazel-bin/tools/cli/headrace --shared bazel-bin/tools/c/libheadrace.so \
    --prefix "$(prefix_of libs)" --out "$1"
)

# Writes one part of the set into the folder OUT, and prints its path.
pack_part() {
  local out=$2
  case $1 in
    archive) pack_archive "$out" ;;
    sdist) (cd "$root" && PYTHONPATH=devtools/wheel "$(prefix_of wheel)/bin/python" -Bc \
      'import backend, sys; print(sys.argv[1], backend.build_sdist(sys.argv[1]), sep="/")' "$out") ;;
    wheel)
      build_quietly //tools/python:site
      pack_wheel "$root/bazel-bin/tools/python/site" "$(prefix_of libs)/bin/python" "$out"
      ;;
    python310 | python311)
      need "$1"
      package_for "$(prefix_of "$1")/bin/python" "$out"
      ;;
    arm)
      use_arm
      build_for_arm //tools/python:site
      pack_wheel "${arm_work:?}/bin/tools/python/site" "${arm_prefix:?}/bin/arm-python" "$out" \
        --prefix "$(prefix_of arm_libs)" --tools "${arm_tools:?}" --runtime "$arm_prefix/lib/libstdc++.so.6"
      ;;
  esac
}

package() {
  local all=(archive sdist wheel python310 python311 arm) parts=() python="" out=$root/dist check=false part file
  while (($# > 0)) && ! $check; do
    case $1 in
      --python) python=$(command -v "${2:-}") || die "--python needs an interpreter" && shift ;;
      --out) out=$(realpath -m "${2:?--out needs a folder}") && shift ;;
      --only)
        [[ " ${all[*]} " == *" ${2:-} "* ]] || die "--only needs one of: ${all[*]}"
        parts+=("$2") && shift
        ;;
      --check) check=true ;;
      *) die "usage: ./dev package [--only PART]... [--python INTERPRETER] [--out FOLDER] [--check [PYTEST_ARGS]]" ;;
    esac
    shift
  done
  [[ -z $python ]] || ! $check || die "--check is for the pinned Pythons, so it takes no --python"
  need wheel
  use_bazel
  if [[ -n $python ]]; then
    package_for "$(realpath --no-symlinks "$python")" "$out"
    return
  fi
  ((${#parts[@]} > 0)) || parts=("${all[@]}")
  for part in "${parts[@]}"; do
    file=$(pack_part "$part" "$out")
    echo "$file"
    $check || continue
    case $part in
      wheel | python31?) check_wheel "$file" "$(prefix_of "$part")/bin/python" "$@" ;;
      arm) use_arm && check_wheel "$file" "$arm_prefix/bin/arm-python" "$@" ;;
    esac
  done
}
