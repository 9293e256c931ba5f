#!/usr/bin/env python3
"""Sets SmolLM2-135M-Instruct beside its twin on Ollama, taking the two in turn.

Usage: bench/twin.py [f16|q8_0]...
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from _rigbench import last_samples, output, run_command, verdict

QUANTS = ["f16", "q8_0"]
ROUNDS = 12
# The true median lies between the third and the tenth of twelve with a chance of 96%, whatever the distribution.
LOW, HIGH = 2, 9
RUNS = 1
TOKENS = 48
DEPTH = 128
MOST_GAP = 0.05
PROMPT = "Now write a long story about a man who went to sea, and tell all that he saw on the way."

Samples = list[dict[str, str]]


def provided_by(*script: str) -> str:
    return subprocess.check_output(script, text=True).strip()


def real_model(folder: Path, quant: str) -> str:
    if quant == "q8_0":
        return "smollm2:135m-instruct-q8_0"
    # Ollama's import is labelled F16, but keeps the BF16 tensors of the original, which run on other kernels.
    store = Path(os.environ["OLLAMA_MODELS"])
    manifest = json.loads(next(store.glob("manifests/*/library/smollm2/135m-instruct-fp16")).read_text())
    digest = next(layer["digest"] for layer in manifest["layers"] if layer["mediaType"].endswith(".model"))
    quantize = Path(provided_by("scripts/engine.sh", "llama-server")).with_name("llama-quantize")
    converted = str(folder / "smollm2-135m-instruct-f16.gguf")
    output([str(quantize), str(store / "blobs" / digest.replace(":", "-")), converted, "F16"])
    return converted


def measure(folder: Path, ollama: str, model: str, depth: int) -> Samples:
    flags = {"engine": "ollama", "engine_path": ollama, "devices": "cpu", "runs": RUNS, "max_tokens": TOKENS}
    output(run_command(folder, PROMPT, model=model, depth=depth, **flags))
    return last_samples(folder)


def median(samples: Samples, column: str) -> float:
    return statistics.median(float(sample[column]) for sample in samples if sample[column])


def compare(folder: Path, ollama: str, quant: str) -> None:
    real, twin = real_model(folder, quant), f"twin:smollm2-135m:{quant}"
    # The real model adds a chat template, and the twin splits words more finely. Filler makes the prompts equal.
    real_tokens, twin_tokens = (median(measure(folder, ollama, name, DEPTH), "prompt_tokens") for name in (real, twin))
    depths = {real: DEPTH, twin: DEPTH + round(real_tokens - twin_tokens)}

    rounds: dict[str, list[Samples]] = {real: [], twin: []}
    for number in range(ROUNDS):
        for model in (real, twin) if number % 2 == 0 else (twin, real):
            rounds[model].append(measure(folder, ollama, model, depths[model]))

    def overall(column: str) -> list[float]:
        return [statistics.median(median(samples, column) for samples in rounds[model]) for model in (real, twin)]

    print("{}: {} rounds; prompts of {:.0f} and {:.0f} tokens".format(quant, ROUNDS, *overall("prompt_tokens")), end="")
    print(", replies of {:.0f} and {:.0f}".format(*overall("output_tokens")))
    for label, column in (("decode", "decode_tps"), ("prefill", "prefill_tps")):
        pairs = zip(rounds[real], rounds[twin], strict=True)
        ratios = sorted(median(of_twin, column) / median(of_real, column) for of_real, of_twin in pairs)
        ratio = statistics.median(ratios)
        real_tps, twin_tps = overall(column)
        print(
            f"  {label:<8} real {real_tps:6.1f}, twin {twin_tps:6.1f} tokens/s;"
            f" twin/real {ratio:.3f} ({ratios[LOW]:.3f} to {ratios[HIGH]:.3f});"
            f" within {MOST_GAP:.0%}: {verdict(abs(ratio - 1) <= MOST_GAP)}",
            flush=True,
        )


def main() -> None:
    chosen = sys.argv[1:] or QUANTS
    if not set(chosen) <= set(QUANTS):
        raise SystemExit(f"Usage: {sys.argv[0]} [{'|'.join(QUANTS)}]...")
    ollama = provided_by("scripts/engine.sh", "ollama", "0.24.0")
    os.environ["OLLAMA_MODELS"] = provided_by("scripts/real-model.sh")
    with tempfile.TemporaryDirectory() as name:
        for quant in chosen:
            compare(Path(name), ollama, quant)


if __name__ == "__main__":
    main()
