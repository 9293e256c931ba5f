#!/usr/bin/env bash
# Installs the apt packages that are missing. @GROUP stands for a group in packages.txt.
# Usage: scripts/need.sh PACKAGE|@GROUP...
set -euo pipefail
exec >&2

list=$(dirname "$0")/packages.txt

explain() {
  local package
  for package in "$@"; do
    awk -v name="$package" '!/^#/ && $2 == name && !why { $1 = $2 = ""; why = $0 }
                            END { printf "  %-22s%s\n", name, why }' "$list"
  done
}

wanted=()
for word in "$@"; do
  if [[ $word == @* ]]; then
    mapfile -t group < <(awk -v group="${word#@}" '$1 == group { print $2 }' "$list")
    ((${#group[@]})) || { echo "$list has no group '${word#@}'."; exit 2; }
    wanted+=("${group[@]}")
  else
    wanted+=("$word")
  fi
done

if [[ -n ${RIGBENCH_NO_INSTALL:-} ]]; then exit 0; fi
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "This system has no apt. Install its equivalents of these Debian packages:"
  explain "${wanted[@]}"
  echo "Then repeat the command with RIGBENCH_NO_INSTALL=1."
  exit 1
fi

# A package also counts when another provides it, as pkgconf does pkg-config.
# shellcheck disable=SC2016
installed=$(dpkg-query -W -f '${db:Status-Status},${Package},${Provides}\n' |
  sed -n 's/ *([^)]*)//g; s/^installed,//p' | tr -s ', ' '\n')
missing=()
for package in "${wanted[@]}"; do
  grep -qxF -- "$package" <<<"$installed" || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "These packages are missing:"
explain "${missing[@]}"
as_root=()
if [[ $(id -u) != 0 ]]; then
  if ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: apt-get install ${missing[*]}"
    exit 1
  fi
  echo "Installing them with apt-get, through sudo."
  as_root=(sudo)
else
  echo "Installing them with apt-get."
fi
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
# One broken third-party source fails the update, yet rarely matters to these packages.
"${apt[@]}" update || echo "Some package lists could not be updated."
"${apt[@]}" install --yes --no-install-recommends --no-remove -- "${missing[@]}"
