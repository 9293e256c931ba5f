"""The CPU time and memory of a client's whole process tree, from its first stream to its exit."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from _paced import ON_CLIENT_CPUS, Server

POLL_S = 0.05


@dataclass(frozen=True)
class Usage:
    cpu_s: float
    peak_mib: float
    largest_process_mib: float  # At any time, start-up included.


def tree(pid: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            for child in Path(f"/proc/{pid}/task/{thread}/children").read_text().split():
                yield from tree(int(child))


def cpu_so_far(root: int) -> float:
    seconds = 0.0
    for pid in tree(root):
        with suppress(OSError):
            # What clock_getcpuclockid gives; /proc counts only in ticks, which will do for children that have ended.
            seconds += time.clock_gettime(~pid << 3 | 2)
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            seconds += (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
    return seconds


def resident_mib(root: int) -> float:
    """Shared libraries count once. No process's own high-water mark is missed between two looks."""
    sizes = []
    for pid in tree(root):
        with suppress(OSError):
            status = Path(f"/proc/{pid}/status").read_text()
            if found := re.findall(r"^(VmHWM|RssAnon|RssFile):\s+(\d+)", status, re.MULTILINE):
                sizes.append({name: int(kib) / 1024 for name, kib in found})
    together = sum(size["RssAnon"] for size in sizes) + max((size["RssFile"] for size in sizes), default=0)
    return max([together, *(size["VmHWM"] for size in sizes)])


def watch(command: list[str], environment: dict[str, str], folder: Path, server: Server) -> Usage:
    with tempfile.TemporaryFile("w+") as log:
        client = subprocess.Popen([*ON_CLIENT_CPUS, *command], env=environment, cwd=folder, stdout=log, stderr=log)
        start_up_s = None
        peak_mib = 0.0
        while not (ended := os.wait4(client.pid, os.WNOHANG))[0]:
            if server.starts_streaming(POLL_S):
                start_up_s = cpu_so_far(client.pid)
            if start_up_s is not None:
                peak_mib = max(peak_mib, resident_mib(client.pid))
        _, status, usage = ended
        client.returncode = os.waitstatus_to_exitcode(status)
        if client.returncode != 0 or start_up_s is None:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()}")
    return Usage(usage.ru_utime + usage.ru_stime - start_up_s, peak_mib, usage.ru_maxrss / 1024)
