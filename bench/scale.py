#!/usr/bin/env python3
"""Times show and report on a million samples, beside a plain SQLite scan of the same table.

Arguments, if any, are the samples for each cell to try.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BUILD = Path(os.environ.get("RIGBENCH_BUILD", "build"))
PROGRAM = str(BUILD / "bench" / "scale")
SAMPLES = 1_000_000
ROUNDS = 3
MOST_SCANS = {"show": 3, "show --json": 3, "show --by devices": 3, "report": 10}


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost_of(command: list[str]) -> Cost:
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return Cost(time.monotonic() - start, usage.ru_maxrss / 1024)


def measure(samples: int, per_cell: int) -> tuple[dict[str, Cost], int]:
    """The median time and highest memory of each command, taken in turn, and the page's bytes."""
    with tempfile.TemporaryDirectory() as folder:
        database, page = Path(folder, "results.db"), Path(folder, "report.html")
        subprocess.run([PROGRAM, "fill", database, str(samples // per_cell), str(per_cell)], check=True)
        commands = {"scan": [PROGRAM, "scan", str(database)]}
        for name in MOST_SCANS:
            commands[name] = [str(BUILD / "rigbench"), *name.split(), "--db", str(database)]
        commands["report"] += ["-o", str(page)]
        rounds = [{name: cost_of(command) for name, command in commands.items()} for _ in range(ROUNDS)]
        return {
            name: Cost(
                statistics.median(costs[name].seconds for costs in rounds),
                max(costs[name].mebibytes for costs in rounds),
            )
            for name in commands
        }, page.stat().st_size


def main() -> None:
    for per_cell in [int(word) for word in sys.argv[1:]] or [100, 10]:
        tenth, _ = measure(SAMPLES // 10, per_cell)
        whole, page_bytes = measure(SAMPLES, per_cell)
        print(f"{SAMPLES:,} samples in {SAMPLES // per_cell:,} cells: median of {ROUNDS} rounds")
        print(f"  {'':<18}{'seconds':>8}{'scans (target)':>17}{'MiB (300)':>11}{'times a tenth (10)':>20}")
        for name, cost in whole.items():
            scans = f"{cost.seconds / whole['scan'].seconds:.1f} ({MOST_SCANS[name]})" if name in MOST_SCANS else ""
            growth = cost.seconds / tenth[name].seconds
            print(f"  {name:<18}{cost.seconds:8.2f}{scans:>17}{cost.mebibytes:11.0f}{growth:20.1f}")
        print(f"  Page: {page_bytes / 1e6:.2f} MB (target: under 5)")


if __name__ == "__main__":
    main()
