#!/usr/bin/env python3
"""Times the planning of large studies, from the study file to the last byte of JSON."""

import json
import statistics
import tempfile
import time
from pathlib import Path

from _rigbench import RIGBENCH, output, verdict

ROUNDS = 5
CELLS_A_MODEL = 1000
MOST_SECONDS = 1.0
MOST_GROWTH = 12


def plan_seconds(cells: int, folder: Path) -> float:
    study = {
        "engines": ["ollama"],
        "models": [f"model-{number}:8b" for number in range(cells // CELLS_A_MODEL)],
        "devices": ["cpu", "0", "1", "0,1", "0,1,2,3"],
        "threads": [4, 8],
        "concurrency": [1, 2, 4, 8],
        "depths": [0, 512, 1024, 2048, 4096],
    }
    # JSON is also YAML. The five default prompts are the last axis.
    (folder / "study.yaml").write_text(json.dumps(study))
    seconds = []
    for _ in range(ROUNDS):
        start = time.monotonic()
        plan = output([RIGBENCH, "run", str(folder / "study.yaml"), "--dry-run", "--json"])
        seconds.append(time.monotonic() - start)
    if (planned := len(json.loads(plan)["cells"])) != cells:
        raise SystemExit(f"The plan has {planned} cells, not {cells}.")
    return statistics.median(seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        small, large = (plan_seconds(cells, Path(name)) for cells in (10_000, 100_000))
    print(f"Planning with --dry-run --json: median of {ROUNDS} rounds")
    print(f"   10,000 cells: {small:.2f} s (target: under {MOST_SECONDS:.0f} s): {verdict(small < MOST_SECONDS)}")
    print(
        f"  100,000 cells: {large:.2f} s, {large / small:.1f} times as long"
        f" (target: at most {MOST_GROWTH}): {verdict(large / small <= MOST_GROWTH)}"
    )


if __name__ == "__main__":
    main()
