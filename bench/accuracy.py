#!/usr/bin/env python3
"""Sets each of rigbench's samples beside the server's own record of that request, on every protocol."""

import statistics
import tempfile
from pathlib import Path

from _paced import (
    MODEL,
    ON_CLIENT_CPUS,
    PROMPT,
    Record,
    describe_lateness,
    paced_server,
)
from _rigbench import last_samples, output, run_command, verdict

ENGINES = ["ollama", "llama-server", "openai"]
RUNS = 15
TOKENS = 128
PREFILL_S = 0.1
STEP_S = 0.005
MOST_DECODE_ERROR = 0.005
MOST_TTFT_ERROR_MS = 1.0


def main() -> None:
    print(f"Error of {RUNS} samples of {TOKENS} tokens at {1 / STEP_S:.0f} tokens/s, after {PREFILL_S * 1e3:.0f} ms")
    print(f"  {'':<14}{'decode: median':>16}{'worst':>9}{'first token: median':>23}{'worst':>11}")
    records: list[Record] = []
    worst_decode = worst_ttft = 0.0
    with paced_server() as server, tempfile.TemporaryDirectory() as name:
        for engine in ENGINES:
            server.schedule(PREFILL_S, STEP_S)
            run = run_command(
                Path(name), PROMPT, url=server.url, engine=engine, model=MODEL, runs=RUNS, max_tokens=TOKENS
            )
            output([*ON_CLIENT_CPUS, *run])
            truths = server.records(TOKENS, RUNS)
            pairs = list(zip(last_samples(Path(name)), truths, strict=True))
            decode = [abs(float(sample["decode_tps"]) / truth.decode_tps - 1) for sample, truth in pairs]
            ttft_ms = [abs(float(sample["ttft_s"]) - truth.ttft_s) * 1e3 for sample, truth in pairs]
            print(
                f"  {engine:<14}{statistics.median(decode):16.3%}{max(decode):9.3%}"
                f"{statistics.median(ttft_ms):20.2f} ms{max(ttft_ms):8.2f} ms"
            )
            records += truths
            worst_decode, worst_ttft = max(worst_decode, *decode), max(worst_ttft, *ttft_ms)
    print(f"  Every decode speed within {MOST_DECODE_ERROR:.1%}: {verdict(worst_decode <= MOST_DECODE_ERROR)}")
    print(f"  Every first token within {MOST_TTFT_ERROR_MS:.0f} ms: {verdict(worst_ttft <= MOST_TTFT_ERROR_MS)}")
    print(f"  {describe_lateness(records)}")


if __name__ == "__main__":
    main()
