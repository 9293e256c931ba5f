#!/usr/bin/env bash
# File sizes computed from shapes, against those of published files.
set -euo pipefail
exec "${RIGBENCH_BUILD:-build}/bench/weights"
