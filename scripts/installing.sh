# shellcheck shell=bash
# Shared by the scripts that install things into the user's cache. Their stdout is only the path that they give.

scripts=$(dirname "${BASH_SOURCE[0]}")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rigbench

say() { echo "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# download URL FILE [SHA256]
download() {
  have curl || "$scripts/need.sh" curl ca-certificates
  local progress=--silent
  if [[ -t 2 ]]; then progress=--progress-bar; fi
  curl --fail --location --show-error "$progress" --retry 3 --connect-timeout 30 --speed-time 300 --speed-limit 1 \
    --output "$2" "$1" || fail "Cannot download $1"
  if (($# > 2)) && [[ $(sha256sum <"$2") != "$3 "* ]]; then
    rm -f "$2"
    fail "The checksum of $1 is wrong, so it was not used."
  fi
}

# install_once NAME COMMAND...
# Runs COMMAND with a folder to create, and only then links $cache/NAME to it, so that an interrupted install
# never looks complete. It is a link because conda environments cannot be moved.
install_once() {
  local link=$cache/$1 folder=$cache/installs/${1##*/}
  shift
  if [[ -e $link ]]; then return; fi
  mkdir -p "${link%/*}" "${folder%/*}"
  (
    flock 9
    if [[ -e $link ]]; then exit; fi
    rm -rf "$folder"
    trap '[[ -e $link ]] || rm -rf "$folder"' EXIT
    ("$@" "$folder") >&2 9>&-
    ln -sfnr "$folder" "$link"
  ) 9>"$folder.lock"
}
