"""Runs programs with a scratch home and no network, and times them."""

import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    output: bytes


def leave_the_network() -> None:
    if any(name != "lo" for _, name in socket.if_nameindex()):
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv])


def environment(home: Path) -> dict[str, str]:
    return {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "TERM": "xterm-256color",
        "AGNIX_TELEMETRY": "0",
    }


def run(command: list[str], home: Path) -> Run:
    started = time.perf_counter()
    done = subprocess.run(
        command, env=environment(home), cwd=home, capture_output=True, check=False
    )
    seconds = time.perf_counter() - started
    if not done.stdout:
        sys.exit(f"{command[0]} printed nothing: {done.stderr[-500:]!r}")
    return Run(seconds, done.stdout)


def sha256sum(folder: Path) -> list[str]:
    return ["find", str(folder), "-type", "f", "-exec", "sha256sum", "{}", "+"]


def medians(rounds: int, measures: dict[str, Callable[[], float]]) -> dict[str, float]:
    """The measures take turns, so that the machine's drift hits them alike."""
    taken = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: statistics.median(times[name] for times in taken) for name in measures}


def report(title: str, seconds: dict[str, float]) -> None:
    """Prints each time, and its ratio to the first."""
    print(title)
    first = next(iter(seconds.values()))
    for name, taken in seconds.items():
        print(f"  {name:34} {taken * 1000:10.1f} ms {taken / first:8.2f} times", flush=True)
