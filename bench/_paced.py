"""Starts paced_server, and reads its record of what it really did."""

import http.client
import json
import os
import select
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from _rigbench import BUILD

MODEL = "paced"
PROMPT = "Describe the course of a river from its spring to the sea."
# The server has a CPU to itself, where there are two.
CPUS = sorted(os.sched_getaffinity(0))
ON_SERVER_CPU = ["taskset", "--cpu-list", str(CPUS[-1])]
ON_CLIENT_CPUS = ["taskset", "--cpu-list", ",".join(map(str, CPUS[:-1] or CPUS))]


@dataclass(frozen=True)
class Record:
    tokens: int
    received_at: float
    first_at: float
    last_at: float
    first_late_s: float
    last_late_s: float

    @property
    def ttft_s(self) -> float:
        return self.first_at - self.received_at

    @property
    def decode_tps(self) -> float:
        return (self.tokens - 1) / (self.last_at - self.first_at)

    @property
    def pace_error(self) -> float:
        """How far the real decode speed was from the scheduled one."""
        return (self.first_late_s - self.last_late_s) / (self.last_at - self.first_at)


class Server:
    def __init__(self, announcements: int) -> None:
        self._announcements = announcements
        self.port = int(os.read(announcements, 100))
        self.url = f"http://127.0.0.1:{self.port}"

    def schedule(self, prefill_s: float, step_s: float) -> None:
        self.starts_streaming(0)
        self._call("POST", "/schedule", json.dumps({"prefill_s": prefill_s, "step_s": step_s}))

    def starts_streaming(self, within_s: float) -> bool:
        """True once for each schedule, when its first stream has been asked for."""
        ready, _, _ = select.select([self._announcements], [], [], within_s)
        return bool(ready and os.read(self._announcements, 100))

    def records(self, tokens: int, count: int) -> list[Record]:
        """Oldest first. The length tells the measured streams from warm-ups."""
        found = [Record(**entry) for entry in self._call("GET", "/records") if entry["tokens"] == tokens]
        if len(found) != count:
            raise SystemExit(f"The server finished {len(found)} streams of {tokens} tokens, not {count}.")
        return found

    def _call(self, method: str, path: str, body: str | None = None) -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=10)) as connection:
            connection.request(method, path, body)
            return json.load(connection.getresponse())


@contextmanager
def paced_server() -> Iterator[Server]:
    with subprocess.Popen([*ON_SERVER_CPU, str(BUILD / "bench/paced_server")], stdout=subprocess.PIPE) as process:
        assert process.stdout
        try:
            yield Server(process.stdout.fileno())
        finally:
            process.terminate()


def describe_lateness(records: list[Record]) -> str:
    late_ms = sorted(1e3 * late for record in records for late in (record.first_late_s, record.last_late_s))
    pace = max(abs(record.pace_error) for record in records)
    return (
        f"The server wrote first and last tokens {late_ms[len(late_ms) // 2]:.2f} ms after their step"
        f" (at worst {late_ms[-1]:.2f} ms); its worst stream was {pace:.3%} off the pace."
    )
