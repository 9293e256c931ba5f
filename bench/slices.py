#!/usr/bin/env python3
"""Slices of the Llama 3.1 8B twin beside the whole twin, on real Ollama."""

import statistics
import tempfile
import time
from pathlib import Path

from _rigbench import last_samples, output, run_command, verdict

MODEL = "twin:llama-3.1-8b:q4_0"
PROMPT = "Explain step by step how rain that falls on a hillside becomes drinking water in a city."
# In this order, a steady drift reaches both alike.
ORDER = ["slices", "whole", "whole", "slices"]


def main() -> None:
    ollama = output(["scripts/engine.sh", "ollama", "0.24.0"])
    seconds = dict.fromkeys(ORDER, 0.0)
    samples: dict[str, list[dict[str, str]]] = {kind: [] for kind in ORDER}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = run_command(folder, PROMPT, engine_path=ollama, model=MODEL, devices="cpu", runs=3, max_tokens=64)
        for kind in ORDER:
            start = time.monotonic()
            output([*command, "--slices"] if kind == "slices" else command)
            seconds[kind] += time.monotonic() - start
            samples[kind] += last_samples(folder)

    for column in ("decode_tps", "prefill_tps"):
        sliced, whole = (
            statistics.median(float(sample[column]) for sample in samples[kind] if sample[column])
            for kind in ("slices", "whole")
        )
        error = sliced / whole - 1
        print(f"{column}: slices {sliced:.2f}, whole {whole:.2f}: {error:+.1%} (target 7%: {verdict(abs(error) <= 0.07)})")
    share = seconds["slices"] / seconds["whole"]
    print(
        f"time, writing and loading included: slices {seconds['slices']:.0f} s, whole {seconds['whole']:.0f} s:"
        f" {share:.0%} (target 33%: {verdict(share <= 1 / 3)})"
    )


if __name__ == "__main__":
    main()
