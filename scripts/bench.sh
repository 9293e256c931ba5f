#!/usr/bin/env bash
# Runs the benchmark scripts in bench/, or those named. One that fails does not stop the rest.
# Usage: scripts/bench.sh [NAME...]
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

declare -A scripts
known=()
for script in bench/[!_]*.{sh,py}; do
  [[ -x $script ]] || continue
  known+=("$(basename "${script%.*}")")
  scripts[${known[-1]}]=$script
done

(($#)) || set -- "${known[@]}"
for name in "$@"; do
  [[ -n ${scripts[$name]:-} ]] || { echo "There is no benchmark '$name'. There are: ${known[*]}" >&2; exit 2; }
done

failed=()
for name in "$@"; do
  printf '\n== %s\n' "$name"
  "${scripts[$name]}" || failed+=("$name")
done
((${#failed[@]} == 0)) || { echo "Failed: ${failed[*]}" >&2; exit 1; }
