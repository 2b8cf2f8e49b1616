# shellcheck shell=bash
# Installs the pinned prefixes of third_party/conda/ into the user's cache.
# Sourced by ./dev, which sets `root`.

# shellcheck source=devtools/shell/output.sh
source "${root:?}/devtools/shell/output.sh"

cache=${HEADRACE_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/headrace-dev}
micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.2-0

packages_of() { grep -v -e '^#' -e '^$' "${root:?}/third_party/conda/$1.txt"; }

# A prefix is named after its pins, so a changed pin makes a new one.
prefix_of() { echo "$cache/$1-$(packages_of "$1" | sha256sum | cut -c1-10)"; }

fetch() {
  if command -v curl >/dev/null; then
    curl --fail --location --retry 3 --progress-bar --output "$2" "$1"
  elif command -v wget >/dev/null; then
    wget --output-document "$2" "$1"
  else
    die "install curl, wget or micromamba, then run this again"
  fi
}

fetch_micromamba() {
  local url=$micromamba_release/micromamba-linux-64 part=$cache/micromamba.part
  say "fetching micromamba from $url"
  { fetch "$url" "$part" && fetch "$url.sha256" "$part.sha256"; } ||
    die "could not fetch micromamba; put micromamba, mamba or conda on PATH"
  [[ $(sha256sum <"$part" | cut -c1-64) == "$(cut -c1-64 "$part.sha256")" ]] ||
    die "$url does not match its published checksum"
  chmod +x "$part"
  mv "$part" "$cache/micromamba"
}

find_installer() {
  local name
  for name in micromamba mamba conda; do
    command -v "$name" && return
  done
  [[ -x $cache/micromamba ]] || fetch_micromamba
  echo "$cache/micromamba"
}

# The stamp is written last, so an interrupted install starts afresh. A line
# that starts with "pip:" is for the prefix's pip.
install_prefix() {
  local name=$1 prefix=$2 installer packages wheels
  [[ -e $prefix/.complete ]] && return
  installer=$(find_installer)
  mapfile -t packages < <(packages_of "$name" | grep -v '^pip:')
  mapfile -t wheels < <(packages_of "$name" | sed -n 's/^pip://p')
  say "installing $name into $prefix"
  if [[ -e $prefix ]]; then
    chmod -R u+w "$prefix"
    rm -rf "$prefix"
  fi
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} calmly installing "$installer" create --yes \
    --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" ||
    die "could not install the $name prefix; run the command again to retry"
  ((${#wheels[@]} == 0)) || calmly installing "$prefix/bin/python" -I -m pip install "${wheels[@]}" ||
    die "could not install the wheels of the $name prefix; run the command again to retry"
  touch "$prefix/.complete"
}

# Installs each named prefix unless it is complete.
need() {
  local name prefix
  [[ $(uname -sm) == "Linux x86_64" ]] || die "the pinned tools are for Linux on x86-64"
  for name in "$@"; do
    prefix=$(prefix_of "$name")
    [[ -e $prefix/.complete ]] && continue
    mkdir -p "$cache"
    (
      flock 9
      install_prefix "$name" "$prefix"
    ) 9>"$cache/install.lock"
  done
}
