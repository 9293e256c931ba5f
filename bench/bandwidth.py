#!/usr/bin/env python3
"""Sets rigbench's memory read bandwidth beside likwid-bench's, taking the two in turn."""

import json
import os
import re
import statistics
import subprocess
import time
from collections import defaultdict
from pathlib import Path

ROUNDS = 5
LEAST_RATIO = 0.9
MOST_SECONDS = 2.0
# likwid's load kernels, and the extension that each needs.
X86_KERNELS = {"load_sse": "sse4_2", "load_avx": "avx", "load_avx512": "avx512f"}
HARDWARE = [str(Path(os.environ.get("RIGBENCH_BUILD", "build")) / "rigbench"), "hardware", "--json"]


def output(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def likwid_bytes_per_s(kernel: str, nodes: int, threads: int) -> float:
    """Every hardware thread reads memory of its own NUMA node."""
    megabytes = max(1000, 128 * threads // nodes)
    groups = [word for node in range(nodes) for word in ("-W", f"M{node}:{megabytes}MB")]
    report = output(["likwid-bench", "-t", kernel, "-i", "10", *groups])
    return float(re.findall(r"MByte/s:\s+([\d.]+)", report)[0]) * 1e6


def main() -> None:
    subprocess.run(["scripts/need.sh", "likwid"], check=True)
    cpu = json.loads(output(HARDWARE))["cpu"]
    kernels = ["load", *(name for name, needs in X86_KERNELS.items() if needs in cpu["vector_extensions"])]

    speeds: dict[str, list[float]] = defaultdict(list)
    seconds = []
    for _ in range(ROUNDS):
        start = time.monotonic()
        speeds["rigbench"].append(json.loads(output(HARDWARE))["memory"]["read_bytes_per_s"])
        seconds.append(time.monotonic() - start)
        for kernel in kernels:
            speeds[kernel].append(likwid_bytes_per_s(kernel, cpu["numa_nodes"], cpu["threads"]))

    print(f"Memory read bandwidth on {cpu['model']}, {cpu['cores']} cores: median and range of {ROUNDS} rounds")
    medians = {name: statistics.median(values) for name, values in speeds.items()}
    for name, values in speeds.items():
        label = name if name == "rigbench" else f"likwid {name}"
        print(f"  {label:<20}{medians[name] / 1e9:6.1f} GB/s  ({min(values) / 1e9:.1f} to {max(values) / 1e9:.1f})")
    ratio = medians["rigbench"] / max(medians[kernel] for kernel in kernels)
    print(f"  Ratio to likwid's best: {ratio:.2f} (target: at least {LEAST_RATIO})")
    print(
        f"  Whole command: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
        f" (target: under {MOST_SECONDS:.0f} s)"
    )


if __name__ == "__main__":
    main()
