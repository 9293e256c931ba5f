#!/usr/bin/env python3
"""Sets rigbench beside llama-benchy, GuideLLM and a client that only reads the sockets, on one server.

Usage: bench/peers.py [STREAMS...]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from _paced import MODEL, PROMPT, Record, Server, describe_lateness, paced_server
from _rigbench import BUILD, last_samples, run_command, verdict
from _usage import Usage, watch

PREFILL_S = 0.2
PROMPT_TOKENS = 32
MOST_MIB = 60
MOST_DECODE_ERROR = 0.01


@dataclass(frozen=True)
class Load:
    step_s: float
    short_tokens: int
    long_tokens: int


LOADS = {1: Load(0.002, 100, 3100), 64: Load(0.02, 28, 328), 256: Load(0.04, 28, 228)}


@dataclass(frozen=True)
class Job:
    server: Server
    peers: Path
    folder: Path
    streams: int
    tokens: int


@dataclass(frozen=True)
class Client:
    name: str
    command: Callable[[Job], list[str]]
    # Each stream's tokens after the first, over the time from its first token to its last.
    decode_tps: Callable[[Path], list[float]] | None


@dataclass(frozen=True)
class Result:
    cpu_us: float
    usage: Usage
    decode_error: float | None
    records: list[Record]


def rigbench_command(job: Job) -> list[str]:
    return run_command(
        job.folder,
        PROMPT,
        url=job.server.url,
        engine="openai",
        model=MODEL,
        runs=1,
        concurrency=job.streams,
        max_tokens=job.tokens,
    )


def rigbench_speeds(folder: Path) -> list[float]:
    """It stores the median stream's."""
    return [float(sample["decode_tps"]) for sample in last_samples(folder)]


def benchy_command(job: Job) -> list[str]:
    return [
        str(job.peers / "bin/llama-benchy"),
        f"--base-url={job.server.url}/v1",
        f"--book-url={job.server.url}/book",
        f"--model={MODEL}",
        f"--tokenizer={job.peers}/tokenizer",
        f"--pp={PROMPT_TOKENS}",
        f"--tg={job.tokens}",
        f"--concurrency={job.streams}",
        *("--runs=1", "--no-warmup", "--no-adapt-prompt", "--skip-coherence"),
        *("--format=json", "--save-result=benchy.json"),
    ]


def benchy_speeds(folder: Path) -> list[float]:
    report = json.loads((folder / "benchy.json").read_text())
    return list(report["benchmarks"][0]["tg_req_throughput"]["values"])


def guidellm_command(job: Job) -> list[str]:
    return [
        *(str(job.peers / "bin/guidellm"), "run", "--disable-console"),
        f"--backend=kind=openai_http,target={job.server.url},model={MODEL}",
        f"--tokenizer=kind=huggingface_auto,model={job.peers}/tokenizer",
        f"--data=kind=synthetic_text,prompt_tokens={PROMPT_TOKENS},output_tokens={job.tokens}",
        f"--profile=kind=concurrent,streams={job.streams}",
        f"--constraint=kind=max_requests,count={job.streams}",
        f"--output=kind=json,path={job.folder}/guidellm.json",
    ]


def guidellm_speeds(folder: Path) -> list[float]:
    """Its tokens a second include the wait for the first token; its inter-token latency does not."""
    report = json.loads((folder / "guidellm.json").read_text())
    return [1e3 / request["inter_token_latency_ms"] for request in report["benchmarks"][0]["requests"]["successful"]]


def reader_command(job: Job) -> list[str]:
    return [str(BUILD / "bench/socket_reader"), str(job.server.port), str(job.streams), str(job.tokens)]


RIGBENCH = Client("rigbench", rigbench_command, rigbench_speeds)
READER = Client("sockets only", reader_command, None)
PEERS = [
    Client("llama-benchy", benchy_command, benchy_speeds),
    Client("GuideLLM", guidellm_command, guidellm_speeds),
]


def measure(client: Client, server: Server, peers: Path, streams: int) -> Result:
    """A token's cost is what a long run takes beyond a short one."""
    load = LOADS[streams]
    usages = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # With a home of their own and the hub switched off, the peers leave nothing and fetch nothing.
        environment = {"PATH": os.environ["PATH"], "HOME": name, "HF_HUB_OFFLINE": "1"}
        for tokens in (load.short_tokens, load.long_tokens):
            server.schedule(PREFILL_S, load.step_s)
            command = client.command(Job(server, peers, folder, streams, tokens))
            usages.append(watch(command, environment, folder, server))
            records = server.records(tokens, streams)
        truth = statistics.median(record.decode_tps for record in records)
        error = statistics.median(client.decode_tps(folder)) / truth - 1 if client.decode_tps else None
    short, long = usages
    extra_tokens = streams * (load.long_tokens - load.short_tokens)
    return Result(1e6 * (long.cpu_s - short.cpu_s) / extra_tokens, long, error, records)


def compare(server: Server, peers: Path, streams: int) -> None:
    load = LOADS[streams]
    print(f"{streams} at once: {load.long_tokens} tokens each, at {1 / load.step_s:.0f} tokens/s")
    print(f"  {'':<14}{'decode error':>14}{'CPU a token':>14}{'peak memory':>14}")
    results = {}
    for client in (RIGBENCH, READER, *PEERS):
        result = results[client] = measure(client, server, peers, streams)
        error = "" if result.decode_error is None else f"{result.decode_error:+.3%}"
        print(f"  {client.name:<14}{error:>14}{result.cpu_us:11.1f} µs{result.usage.peak_mib:10.0f} MiB", flush=True)

    ours = results[RIGBENCH]
    peer_us, reader_us = min(results[peer].cpu_us for peer in PEERS), results[READER].cpu_us
    print(
        f"  CPU: {ours.cpu_us / peer_us:.2f} of the better peer's, {ours.cpu_us / reader_us:.2f} of the sockets' alone"
        f" (target: at most 0.1, or 2): {verdict(ours.cpu_us <= max(peer_us / 10, 2 * reader_us))}"
    )
    print(
        f"  Memory under {MOST_MIB} MiB: {verdict(ours.usage.peak_mib < MOST_MIB)}. Before the first request,"
        f" the bandwidth probe's process took {ours.usage.largest_process_mib:.0f} MiB."
    )
    assert ours.decode_error is not None
    print(f"  Decode within {MOST_DECODE_ERROR:.0%}: {verdict(abs(ours.decode_error) <= MOST_DECODE_ERROR)}")
    print(f"  {describe_lateness([record for result in results.values() for record in result.records])}")


def main() -> None:
    known = [str(streams) for streams in LOADS]
    chosen = sys.argv[1:] or known
    if not set(chosen) <= set(known):
        raise SystemExit(f"Usage: {sys.argv[0]} [{'|'.join(known)}]...")
    peers = Path(subprocess.check_output(["bench/_peers.sh"], text=True).strip())
    with paced_server() as server:
        for streams in chosen:
            compare(server, peers, int(streams))


if __name__ == "__main__":
    main()
