#!/usr/bin/env python3
"""Runs clang-tidy on each C++ file that has not yet passed in its present form.

A pass is remembered by a hash of the file, the project headers that it includes, .clang-tidy and the tool's
version. Unlike a diff against a branch, that cannot miss a file in a fresh clone.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
FOLDERS = ("src", "tests", "bench")


def sources(build: Path) -> list[Path]:
    root = Path.cwd()
    files = {Path(entry["file"]).resolve() for entry in json.loads((build / "compile_commands.json").read_text())}
    return sorted(file.relative_to(root) for file in files for folder in FOLDERS if file.is_relative_to(root / folder))


def with_headers(source: Path) -> list[Path]:
    found = [source]
    for file in found:
        for name in INCLUDE.findall(file.read_bytes()):
            for folder in (file.parent, *FOLDERS):
                header = Path(folder, name.decode())
                if header.is_file() and not any(header.samefile(known) for known in found):
                    found.append(header)
    return found


def fingerprint(source: Path, version: bytes) -> str:
    digest = hashlib.sha256(version)
    for file in (Path(".clang-tidy"), *with_headers(source)):
        digest.update(bytes(file) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def check(source: Path, build: Path, mark: Path) -> bool:
    # Warnings are the compiler's job, and Clang's differ from GCC's.
    command = ["clang-tidy", "--quiet", "--extra-arg=-w", "-p", str(build), str(source)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode == 0:
        mark.touch()
    else:
        print(f"{source} failed:\n{result.stdout}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("--passed", type=Path, required=True, help="the folder that remembers passes")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()

    arguments.passed.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output(["clang-tidy", "--version"]).partition(b"Host CPU")[0]
    marks = {source: arguments.passed / fingerprint(source, version) for source in sources(arguments.build)}
    if not marks:
        sys.exit(f"{arguments.build} builds no file of this project.")
    changed = [source for source, mark in marks.items() if not mark.exists()]
    print(f"{len(changed)} of {len(marks)} files to check", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        passed = list(pool.map(lambda source: check(source, arguments.build, marks[source]), changed))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
