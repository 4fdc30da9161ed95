#!/usr/bin/env python3
"""Time `skillvet check` beside its peers: peers.py BINARY FOLDER [CISCO_SKILL_SCANNER]

Copies an evenly spaced sample of the skills under FOLDER, runs each tool on that copy with a
scratch home and no network, and prints the times as ratios.
"""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLE_SIZE = 300
RUNS_PER_ROUND = 5


def timed(command: list[str], home: Path) -> tuple[float, str]:
    """Wall seconds and standard output."""
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    started = time.perf_counter()
    done = subprocess.run(
        command,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - started
    if not done.stdout:
        sys.exit(f"{command[0]} printed nothing: {done.stderr[-500:]}")
    return seconds, done.stdout


def copy_sample(binary: str, folder: str, top: Path) -> Path:
    listing = json.loads(timed([binary, "list", folder, "--format", "json"], top)[1])
    paths = [Path(skill["path"]) for skill in listing["skills"]]
    count = min(SAMPLE_SIZE, len(paths))
    for number in range(count):
        skill = paths[number * len(paths) // count]
        shutil.copytree(skill, top / "sample" / str(number) / skill.name, symlinks=True)
    return top / "sample"


def main(binary: str, folder: str, cisco: str = "") -> None:
    binary = os.path.abspath(binary)
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        sample = str(copy_sample(binary, os.path.abspath(folder), top))
        os.sync()  # or writing the copy out would compete with the first tool

        peers = {"sha256sum": ["find", sample, "-type", "f", "-exec", "sha256sum", "{}", "+"]}
        if cisco:
            peers["skill-scanner"] = [cisco, "scan-all", sample, "--recursive", "--format", "json"]
        # A round before and after each peer, since a shared machine's speed drifts.
        check = [binary, "check", sample, "--format", "json"]
        runs = [timed(check, top) for _ in range(RUNS_PER_ROUND)]
        theirs = {}
        for name, command in peers.items():
            theirs[name], _ = timed(command, top)
            runs += [timed(check, top) for _ in range(RUNS_PER_ROUND)]

    times = sorted(seconds for seconds, _ in runs)
    ours = statistics.median(times)
    print(json.loads(runs[0][1])["summary"])
    print(f"skillvet check   {ours:8.2f} s  from {times[0]:.2f} to {times[-1]:.2f}")
    for name, seconds in theirs.items():
        print(f"{name:16} {seconds:8.2f} s  {seconds / ours:.2f} times skillvet's time")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    if any(name != "lo" for _, name in socket.if_nameindex()):
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv])
    main(*sys.argv[1:])
