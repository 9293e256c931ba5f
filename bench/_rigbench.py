"""Runs the optimised rigbench, and reads its samples back."""

import csv
import io
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ.get("RIGBENCH_BUILD", "build")).resolve()
RIGBENCH = str(BUILD / "rigbench")


def output(command: list[str]) -> str:
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def run_command(folder: Path, prompt: str, **flags: object) -> list[str]:
    """A study of one prompt, stored in `folder`."""
    (folder / "prompt.txt").write_text(prompt + "\n")
    words = [word for name, value in flags.items() for word in ("--" + name.replace("_", "-"), str(value))]
    return [RIGBENCH, "run", "--db", str(folder / "results.db"), "--prompts", str(folder / "prompt.txt"), *words]


def last_samples(folder: Path) -> list[dict[str, str]]:
    text = output([RIGBENCH, "export", "--db", str(folder / "results.db"), "--study", "last", "--format", "csv"])
    return list(csv.DictReader(io.StringIO(text)))


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
